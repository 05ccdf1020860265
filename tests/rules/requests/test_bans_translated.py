"""Bans in languages other than English."""

import pytest

from house_lsp.rules.requests.ban_words import BAN_WORDS
from house_lsp.rules.text import fold
from tests.rules.requests.test_naming import EXCLUDED, ITSELF, check

# NO is the file that mustn't change, and YES is the one to change.
REQUESTS = {
    "Spanish": """
        No toques NO | No vayas a tocar NO | Arregla YES sin modificar NO | No cambies NO y arregla YES
        Arregla YES, pero no toques NO
        No toques a.py, b.py ni el NO. Arregla YES | NO no lo toques | Deja NO como está y arregla YES
        Arregla todo excepto NO | No toques nada excepto YES | No toques nada, excepto YES | Modifica YES
        Notoques YES | No lo toques NO | No debes tocar NO | NO no me toques | No olvides modificar YES
        Arregla YES sin cambiar la API | YES no funciona | Deja YES igual que a.py
        Arregla YES y no toques nada más | Arregla YES. No toques:¶- a.py¶- el NO¶Arregla YES
        No toques a.py¶- arregla YES""",
    "Portuguese": """
        Não mexa no NO | Corrija YES sem alterar NO | nao altere NO, corrija YES | NO não deve ser alterado
        Altere o cálculo no YES | Não esqueça de alterar YES""",
    "French": """
        Ne touche pas à NO | Corrige YES sans modifier NO | Ne pas modifier NO, mais corriger YES | N’édite pas NO
        Laisse NO tel quel | Modifie YES | N'oublie pas de modifier YES | Ne modifie rien sauf YES""",
    "German": """
        Ändere NO nicht | NO bitte nicht ändern | Fass NO nicht an, sondern YES | Repariere YES, ohne NO zu ändern
        Korrigiere YES und lass NO in Ruhe | a.py und NO nicht anfassen | Ändere YES | Ändere YES, nicht a.py
        Ändere YES damit es nicht abstürzt | YES funktioniert nicht | Du darfst NO nicht ändern. Ändere YES
        Ändere a.py nicht. Ändere YES. Ändere NO nicht""",
    "Italian": "Non toccare NO | Correggi YES senza modificare NO | Modifica YES | Non dimenticare di modificare YES",
    "Russian": """
        Не трогай NO | Исправь YES, а NO не меняй | NO менять нельзя | Исправь YES, не трогая NO | Измени YES
        Не забудь изменить YES | Исправь YES и не меняй API | Исправь YES не меняя API""",
    "Ukrainian": "Не чіпай NO | Виправ YES, але не змінюй NO | Зміни YES",
    "Polish": "Nie ruszaj NO | Popraw YES, ale nie zmieniaj pliku NO | Zostaw NO bez zmian | Zmień YES",
    "Turkish": """
        NO dosyasına dokunma | YES dosyasını düzelt ve NO'yi değiştirme | NO dosyasını değiştirmeden YES'yi düzelt
        YES dosyasını değiştir | YES dışında hiçbir şeye dokunma""",
    "Vietnamese": "Đừng sửa NO | Sửa YES nhưng không được thay đổi NO | Giữ nguyên NO | Hãy sửa YES",
    "Indonesian": "Jangan ubah NO | Perbaiki YES tanpa mengubah NO | Jangan lupa ubah YES",
    "Hindi": """
        NO को मत बदलो | YES ठीक करो और NO में बदलाव न करें। | NO को मत छेड़ो। YES बदलो | YES में फ़ंक्शन बदलें
        NO ko change mat karo | YES के अलावा कुछ मत बदलो""",
    "Chinese": """
        不要修改 NO | 请修改YES，不要动NO | 請勿更動 NO，只修改 YES | 别改a.py、NO和b.py | 修改YES，NO不要动了
        NO 保持不变 | 不要修改a.py，NO | 不要修改NO，修改 YES
        不要对NO做任何修改 | 在不修改NO的情况下修复YES | 请修改 YES | 分别修改 YES 和 a.py | 不要忘记修改 YES
        不要修改 YES 以外的文件 | 能不能修改 YES | 修复YES不要改接口 | 不要修改以下文件：¶- NO
        不要修改NO，除了这个都可以改""",
    "Japanese": """
        NO を変更しないでください | YESを修正して、NOは触らないで | NOを変更せずにYESを直して | NOは、編集禁止です
        NO、a.py は変更しないで | YES を変更してください | YES 以外は変更しないで | YESを直す。APIは変更しないで
        次のファイルは変更しないで:¶- NO""",
    "Korean": """
        NO를 수정하지 마세요 | YES를 수정하고 NO는 건드리지 마 | NO는 수정하지 말고 YES를 고쳐줘 | NO, a.py 수정 금지
        YES를 수정해 주세요 | YES 외에는 수정하지 마""",
}


@pytest.mark.parametrize("language", BAN_WORDS)
def test_a_ban_excludes_its_files_and_a_plain_request_names_them(language):
    for request in filter(None, map(str.strip, REQUESTS[language].replace("\n", "|").split("|"))):
        words = request.replace("NO", "src/old.py").replace("YES", "src/new.py").replace("¶", "\n")
        assert "NO" not in request or check(words, "src/old.py") is EXCLUDED, request
        assert "YES" not in request or check(words, "src/new.py") is ITSELF, request


def test_the_words_are_spelled_as_a_request_is_folded():
    for language in BAN_WORDS.values():
        words = " ".join([*language.bans, language.turns, language.joins, language.excepts, language.spares])
        assert fold(words) == words


@pytest.mark.parametrize("first", ["No toques", "Arregla todo excepto"])
def test_a_request_may_ban_in_two_languages(first):
    assert {check(f"{first} a.py. Не трогай b.py", path) for path in ("a.py", "b.py")} == {EXCLUDED}
