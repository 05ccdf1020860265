"""How people forbid a change in languages other than English, in lower case.

In a ban, words follow each other, `|` parts the choices for one place, and `~` is a space inside a choice. A place that
ends in `|` may be empty, but for the last. `_` stands for the files.
A ban that opens and ends with `_` takes them on either side.
"""

from house_lsp.tuples import NamedTuple


class BanWords(NamedTuple):
    """The words with which one language forbids a change."""

    bans: tuple[str, ...]
    # Words that end a clause, and those that do so unless they join two paths.
    turns: str
    joins: str
    # "Except", where it comes before the files and means nothing else, and where it may stand anywhere in the clause.
    excepts: str = ""
    spares: str = ""
    spaced: bool = True


_ES = "tocar|modificar|cambiar|editar|borrar|eliminar|alterar|actualizar|reescribir"
_PT = "mexer|tocar|modificar|alterar|mudar|editar|apagar|remover|excluir|atualizar"
_FR = "toucher|modifier|changer|éditer|supprimer|effacer"
_FR_ORDERS = "touche|touchez|modifie|modifiez|change|changez|supprime|supprimez|efface|effacez"
_DE = "ändern|aendern|verändern|anfassen|anrühren|bearbeiten|editieren|modifizieren|löschen|anpassen|überschreiben"
_DE_ORDERS = "ändere|änder|aendere|verändere|bearbeite|editiere|modifiziere|lösche|ändern|bearbeiten"
_IT = "toccare|modificare|cambiare|editare|cancellare|eliminare|alterare|aggiornare"
_RU = "трогать|менять|изменять|редактировать|править|удалять|переписывать"
_PL = "ruszać|zmieniać|modyfikować|edytować|dotykać|usuwać"
_ZH = "修改|更改|改动|改動|改变|改變|变更|變更|编辑|編輯|删除|刪除|更动|更動|触碰|觸碰|改|动|動|碰|删|刪"
_JA = "変更|編集|修正|削除|更新|改変"
_KO = "수정|변경|편집|삭제"
_VI = "sửa|chỉnh~sửa|thay~đổi|đổi|xóa|xoá|động|đụng|chạm"

BAN_WORDS = {
    "Spanish": BanWords(
        (
            "_ no|nunca|jamás|tampoco lo|la|los|las|me| toques|toque|toquen|toquéis|modifiques|modifique|modifiquen"
            "|cambies|cambie|cambien|edites|edite|borres|borre|elimines|alteres|actualices|reescribas|hagas~cambios _",
            f"_ no debes|debe|puedes|hay~que|se~debe|se~puede|vayas~a| {_ES} _",
            f"sin|evita|prohibido {_ES} _",
            "_ no se toca|modifica",
            "deja|deje|mantén _ como~está|intacto|igual|en~paz|sin~cambios|tal~cual",
        ),
        turns="pero|sino|solo|sólo|luego|porque|salvo|aparte~de|más~que",
        joins="y|ni|o",
        excepts="excepto",
        spares="fuera~de|fuera~del",
    ),
    "Portuguese": BanWords(
        (
            "_ não|nao|nunca|jamais mexa|mexe|mexas|toque|toques|modifique|altere|altera|mude|muda|edite|apague|remova"
            "|exclua|atualize|faça~alterações _",
            f"_ não|nao deve|pode|precisa| {_PT} _",
            f"sem|evite {_PT} _",
            "_ não|nao deve|pode ser alterado|modificado|editado",
            "deixe|deixa|mantenha _ como~está|intacto|inalterado|em~paz",
        ),
        turns="mas|porém|apenas|só|somente|depois|porque|além~de",
        joins="e|nem|ou",
        excepts="exceto|excepto",
        spares="fora~de|fora~do|fora~da",
    ),
    "French": BanWords(
        (
            f"ne| {_FR_ORDERS} surtout| pas|jamais|rien _",
            "n'édite|n'éditez|n'efface|n'effacez pas|jamais _",
            f"_ ne faut|dois|devez| surtout| pas|jamais|rien {_FR} _",
            f"sans|évite~de|évitez~de|interdit~de {_FR} _",
            "_ ne doit|doivent pas changer|être~modifié|être~modifiés",
            "laisse|laissez|garde|gardez _ tel~quel|intact|inchangé|tranquille",
        ),
        turns="mais|puis|seulement|juste|car|à~part|d'autre~que",
        joins="et|ni|ou",
        excepts="sauf|hormis",
        spares="hors|en~dehors",
    ),
    "German": BanWords(
        (
            f"_ nicht|nie|niemals|keinesfalls|nichts {_DE}|geändert|verändert|angefasst|bearbeitet",
            f"{_DE_ORDERS} sie| bitte| nicht|nie|niemals|nichts _",
            f"{_DE_ORDERS}|fass|fasse|fassen|rühr|rühre _ nicht~an|nicht|nie|niemals|nichts",
            f"nicht|niemals|ohne _ {_DE}|anzufassen|anzupassen",
            "lass|lasse|lassen _ in~ruhe|unverändert|unberührt|unangetastet",
            "_ unverändert|unberührt|in~ruhe lassen|bleiben",
            "finger~weg|keine~änderungen _",
        ),
        turns="aber|sondern|dann|nur|weil|damit",
        joins="und|oder|noch",
        excepts="außer|ausser|ausgenommen",
        spares="außerhalb|ausserhalb",
    ),
    "Italian": BanWords(
        (
            f"_ non devi|dovete|bisogna| mai| {_IT}|toccate|modificate|cambiate|toccarlo|modificarlo _",
            f"senza|evita~di|vietato {_IT} _",
            "_ non va|deve~essere toccato|modificato|cambiato",
            "lascia|lasciate _ com'è|invariato|intatto|in~pace",
            "lascia|lasciate stare _",
        ),
        turns="ma|però|poi|solo|soltanto|perché|a~parte",
        joins="e|né|o",
        excepts="tranne|eccetto",
        spares="fuori",
    ),
    "Russian": BanWords(
        (
            "_ не трогай|трогайте|меняй|меняйте|изменяй|изменяйте|редактируй|редактируйте|правь|правьте|удаляй|удаляйте"
            "|переписывай|вноси~изменения|вносите~изменения _",
            f"_ не|нельзя|запрещено надо|нужно|стоит| {_RU} _",
            f"_ {_RU} нельзя|не~надо|не~нужно",
            "не трогая|меняя|изменяя _",
            "оставь|оставьте _ как~есть|в~покое|без~изменений",
        ),
        turns="но|а|только|затем|потом",
        joins="и|или|ни",
        excepts="кроме|за~исключением",
        spares="вне|за~пределами",
    ),
    "Ukrainian": BanWords(
        (
            "_ не чіпай|чіпайте|чіпати|змінюй|змінюйте|змінювати|редагуй|редагуйте|редагувати|видаляй|видаляйте _",
            "не чіпаючи|змінюючи _",
        ),
        turns="але|а|тільки|лише|потім",
        joins="і|й|та|або|ні",
        excepts="крім|окрім",
        spares="поза|за~межами",
    ),
    "Polish": BanWords(
        (
            "_ nie ruszaj|zmieniaj|modyfikuj|edytuj|dotykaj|usuwaj|ruszajcie|zmieniajcie _",
            f"_ nie wolno|należy| {_PL} _",
            "nie ruszając|zmieniając|modyfikując _",
            "bez ruszania|zmieniania|modyfikowania _",
            "zostaw|pozostaw _ bez~zmian|w~spokoju",
        ),
        turns="ale|a|tylko|potem|lecz",
        joins="i|ani|oraz|lub",
        excepts="oprócz|z~wyjątkiem",
        spares="poza",
    ),
    "Turkish": BanWords(
        (
            "_ dokunma|dokunmayın|dokunmadan|değiştirme|değiştirmeyin|değiştirmeden|düzenlemeyin|elleme|ellemeyin"
            "|silmeyin|değişmesin|değişmemeli|değiştirilmemeli|değişiklik~yapma|değişiklik~yapmayın",
            "_ olduğu~gibi bırak|bırakın|kalsın",
        ),
        turns="ama|fakat|ancak|sonra",
        joins="ve|veya|ile",
        spares="dışında|hariç|başka",
    ),
    "Vietnamese": BanWords(
        (
            f"_ đừng|chớ|cấm|không|tránh có|được|nên|cần| {_VI} _",
            "giữ|để nguyên|yên _",
        ),
        turns="nhưng|mà|chỉ|rồi|hãy|trừ|ngoài",
        joins="và|hoặc|hay",
        excepts="ngoại~trừ",
    ),
    "Indonesian": BanWords(
        (
            "_ jangan pernah| ubah|mengubah|diubah|sentuh|menyentuh|disentuh|edit|diedit|hapus|dihapus|ganti _",
            "tanpa mengubah|menyentuh _",
        ),
        turns="tapi|tetapi|lalu|hanya|selain",
        joins="dan|atau",
        excepts="kecuali",
    ),
    "Hindi": BanWords(
        (
            "_ मत|न|ना|नहीं बदलो|बदलें|बदलिए|बदलना|बदल|छुओ|छूओ|छुएं|छुएँ|छूना|छेड़ो|छेड़ें|छेड़ना|हटाओ|हटाएं|हटाना",
            "_ बदलाव|एडिट|संपादित|संशोधित|डिलीट|चेंज|बदलना|छूना मत|न|ना|नहीं",
            "_ mat badlo|badalna|chhedo|chhuo",
            "_ change|edit|touch|modify|delete mat karo|karna",
        ),
        turns="लेकिन|मगर|फिर|lekin",
        joins="और|या|aur",
        spares="अलावा|छोड़कर|सिवा",
    ),
    "Chinese": BanWords(
        (
            "_ 不要|不用|不许|不許|不准|不得|不可以|不可|不必|不需要|无需|無需|禁止|避免|别|別|勿"
            f"|不能 去|再|直接|随意|隨意| {_ZH} _",
            "不 修改|改动|改動|更改 _",
            f"不要|请勿|請勿|禁止 对|對|在 _ {_ZH}",
            "_ 保持 不变|不變|原样|原樣",
            "保持 _ 不变|不變|原样|原樣",
        ),
        turns="但|只|然后|然後|而是|并|並|的情况下|的情況下|的前提下",
        joins="",
        spares="以外|之外|除了",
        spaced=False,
    ),
    "Japanese": BanWords(
        (
            f"_ {_JA} は|を| しないで|しないこと|しないよう|せず|するな|禁止|不可|不要"
            "|してはいけ|してはなら|しちゃだめ|しなくて",
            "_ 触らないで|触れないで|さわらないで|いじらないで|変えないで|書き換えないで|消さないで"
            "|触るな|触らず|触れず|変えず"
            "|手を付けないで|手をつけないで|手を加えないで|変更を加えないで|そのままに|そのままで",
        ),
        turns="修正して|変更して|追加して|更新して|編集して|直して|ください|けど|ですが|ただし",
        joins="、",
        spares="以外",
        spaced=False,
    ),
    "Korean": BanWords(
        (
            f"_ {_KO} 하지~마|하지마|하지~말|하지말|하지~않고|하면~안|금지",
            "_ 건드리지|건들지|바꾸지|고치지|손대지|지우지 마|말|않고",
            "_ 그대로 두|둬|유지",
        ),
        turns="하고|하되|지만|고치고|말고",
        joins="",
        spares="외에|이외|빼고|제외",
        spaced=False,
    ),
}
