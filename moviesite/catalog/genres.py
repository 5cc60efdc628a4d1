"""The genres that a new site knows by their Chinese names too."""

CHINESE_NAMES = {
    "Action": "动作",
    "Adult": "成人",
    "Adventure": "冒险",
    "Animation": "动画",
    "Biography": "传记",
    "Comedy": "喜剧",
    "Crime": "犯罪",
    "Documentary": "纪录片",
    "Drama": "剧情",
    "Family": "家庭",
    "Fantasy": "奇幻",
    "Film-Noir": "黑色电影",
    "History": "历史",
    "Horror": "恐怖",
    "IMAX": "IMAX",
    "Music": "音乐",
    "Musical": "歌舞",
    "Mystery": "悬疑",
    "News": "新闻",
    "Romance": "爱情",
    "Sci-Fi": "科幻",
    "Short": "短片",
    "Sport": "运动",
    "Thriller": "惊悚",
    "War": "战争",
    "Western": "西部",
    "Wuxia": "武侠",
}
# Files give these and films keep them, but nobody is asked to choose them.
NOT_OFFERED = ["Adult", "IMAX", "News"]
OFFERED = {english: chinese for english, chinese in CHINESE_NAMES.items() if english not in NOT_OFFERED}
ENGLISH_NAMES = {chinese: english for english, chinese in CHINESE_NAMES.items()}
SYNONYMS = {"children": "Family", "children's": "Family", "science fiction": "Sci-Fi"}
SPELLINGS = {english.casefold(): english for english in CHINESE_NAMES} | ENGLISH_NAMES | SYNONYMS


def genre_names(name: str) -> tuple[str, str]:
    """The English and Chinese names of a genre, however a file spells it."""
    english = SPELLINGS.get(name.casefold(), name)
    return english, CHINESE_NAMES.get(english, "")
