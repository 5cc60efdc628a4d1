"""Countries and regions as Douban names them, however a file or a member spells them."""

from functools import cache

from moviesite.catalog.names import fold

# The English name, the Chinese name, then other spellings.
COUNTRIES = [
    ("China", "中国大陆", "中国", "大陆", "内地", "中华人民共和国", "Mainland China", "People's Republic of China"),
    ("Hong Kong", "中国香港", "香港", "英属香港", "British Hong Kong", "Hong Kong SAR", "HK"),
    ("Taiwan", "中国台湾", "台湾", "TW"),
    ("Macau", "中国澳门", "澳门", "Macao"),
    ("United States", "美国", "USA", "US", "United States of America", "America"),
    ("United Kingdom", "英国", "UK", "GB", "Great Britain", "Britain", "England"),
    ("South Korea", "韩国", "Korea", "Republic of Korea", "南韩", "大韩民国", "KR"),
    ("North Korea", "朝鲜", "北韩"),
    ("Japan", "日本", "JP"),
    ("India", "印度"),
    ("Thailand", "泰国"),
    ("Singapore", "新加坡"),
    ("Malaysia", "马来西亚"),
    ("Indonesia", "印度尼西亚", "印尼"),
    ("Philippines", "菲律宾", "The Philippines"),
    ("Vietnam", "越南"),
    ("Iran", "伊朗"),
    ("Israel", "以色列"),
    ("Lebanon", "黎巴嫩"),
    ("Turkey", "土耳其", "Türkiye"),
    ("United Arab Emirates", "阿联酋", "UAE", "阿拉伯联合酋长国"),
    ("France", "法国"),
    ("Germany", "德国"),
    ("West Germany", "西德"),
    ("East Germany", "东德"),
    ("Italy", "意大利", "义大利"),
    ("Spain", "西班牙"),
    ("Portugal", "葡萄牙"),
    ("Ireland", "爱尔兰", "Republic of Ireland"),
    ("Netherlands", "荷兰", "The Netherlands", "Holland", "Kingdom of the Netherlands", "荷兰王国"),
    ("Belgium", "比利时"),
    ("Luxembourg", "卢森堡"),
    ("Switzerland", "瑞士"),
    ("Austria", "奥地利"),
    ("Denmark", "丹麦", "Kingdom of Denmark", "丹麦王国"),
    ("Sweden", "瑞典"),
    ("Norway", "挪威"),
    ("Finland", "芬兰"),
    ("Iceland", "冰岛"),
    ("Poland", "波兰"),
    ("Czech Republic", "捷克", "Czechia"),
    ("Czechoslovakia", "捷克斯洛伐克"),
    ("Hungary", "匈牙利"),
    ("Romania", "罗马尼亚"),
    ("Greece", "希腊"),
    ("Serbia", "塞尔维亚"),
    ("Yugoslavia", "南斯拉夫"),
    ("Ukraine", "乌克兰"),
    ("Russia", "俄罗斯", "Russian Federation", "俄国"),
    ("Soviet Union", "苏联", "USSR", "前苏联"),
    ("Canada", "加拿大"),
    ("Mexico", "墨西哥"),
    ("Brazil", "巴西"),
    ("Argentina", "阿根廷"),
    ("Chile", "智利"),
    ("Colombia", "哥伦比亚"),
    ("Australia", "澳大利亚", "澳洲"),
    ("New Zealand", "新西兰", "纽西兰"),
    ("South Africa", "南非"),
    ("Egypt", "埃及"),
]


@cache
def spellings() -> dict[str, tuple[str, str]]:
    """Not a constant, because folding Chinese loads a library that starting the site does not need."""
    return {fold(spelling): (names[0], names[1]) for names in COUNTRIES for spelling in names}


def usual_names(english: str, chinese: str) -> tuple[str, str] | None:
    return spellings().get(fold(english)) or spellings().get(fold(chinese))


def country_names(english: str, chinese: str) -> tuple[str, str]:
    """The usual English and Chinese names, or the given ones for a country that is not in the table."""
    return usual_names(english, chinese) or (english, chinese)


def country_key(english: str, chinese: str) -> str:
    """Empty for a country that is not in the table, whose two names cannot be compared."""
    names = usual_names(english, chinese)
    return names[0] if names else ""
