import pytest
from django.core.management import CommandError, call_command

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.files.encodings import Encoding
from moviesite.imports.histories import read_history
from moviesite.imports.readers.cells import Question, UnstatedError


@pytest.fixture
def doubtful(tmp_path):
    path = tmp_path / "films.csv"
    path.write_bytes("title,year\n101忠狗,2000\n".encode("big5"))
    return path


def test_a_doubtful_encoding_is_a_question(doubtful):
    with pytest.raises(UnstatedError) as raised:
        read_history(doubtful, doubtful.name)

    assert raised.value.question == Question.ENCODING
    assert raised.value.readings[Encoding.BIG5] == ["101忠狗"]


@pytest.mark.django_db
@pytest.mark.parametrize("whose", [[], ["--member", "mei"]])
def test_the_command_names_the_doubt_and_takes_the_answer(doubtful, whose):
    Member.objects.create_user("mei")

    with pytest.raises(CommandError, match=r"in doubt.*101忠狗.*--encoding big5"):
        call_command("import_data", doubtful, *whose)
    assert not Film.objects.exists()

    call_command("import_data", doubtful, *whose, "--encoding", "big5")
    assert Film.objects.get().title_zh == "101忠狗"
