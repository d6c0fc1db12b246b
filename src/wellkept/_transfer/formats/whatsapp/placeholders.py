"""What WhatsApp itself writes where a person's words would stand."""

import re

from wellkept._transfer.formats import reasons
from wellkept._transfer.formats.whatsapp.stamps import WITHOUT_MARKS

_OWN = "\u200e"  # iOS puts it before its own words, in any language

_EDITED = re.compile(
    r"(?<![^\s\u200e\u200f])<(?![a-z]+>)[^<>\n]{0,40}"
    r"(?:edit|édit|bearbeit|modifi|bewerkt|изменен|змінен|düzenlen|edytow|rediger"
    r"|muokat|upraven|編集|编辑|編輯|수정|تعديل|נערכה)[^<>\n]{0,20}>\Z",
    flags=re.IGNORECASE,
)
# Android's <Media omitted> in any language, but not <3 or a tag.
_OMITTED = re.compile(r"<(?![a-z]+>)[^\s<>\d/=\"][^<>\d/=\"]{3,50}>")
_ATTACHED = re.compile(
    r"<[^<>:]{1,30}: [^<>]{1,200}\.\w{2,5}>"
    r"|(?:[A-Z]{3}-\d{8}-WA\d{4}\S{0,10}|\u200e.{1,200}\.\w{2,5}) [(<][^()<>]{3,40}[)>]"
    r"|.{1,200}\.\w{2,5} \((?:file attached|Datei angehängt|archivo adjunto|fichier joint"
    r"|(?:arquivo|ficheiro) anexado|file allegato|bestand bijgevoegd|файл добавлен|dosya ekli"
    r"|file terlampir)\)"
    r"|(?:image|video|audio|sticker|GIF|document|video note|Contact card) omitted"
    r"|(?i:location): https://maps\.google\.com/\S+|(?i:live location shared)"
)
_DELETED = frozenset(
    line.casefold()
    for line in (
        *("This message was deleted", "You deleted this message"),
        *("Diese Nachricht wurde gelöscht", "Du hast diese Nachricht gelöscht"),
        *("Se eliminó este mensaje", "Este mensaje fue eliminado", "Eliminaste este mensaje"),
        *("Ce message a été supprimé", "Vous avez supprimé ce message"),
        *("Mensagem apagada", "Esta mensagem foi apagada", "Essa mensagem foi apagada"),
        *("Você apagou esta mensagem", "Você apagou essa mensagem", "Apagou esta mensagem"),
        *("Questo messaggio è stato eliminato", "Hai eliminato questo messaggio"),
        *("Dit bericht is verwijderd", "U hebt dit bericht verwijderd"),
        *("Je hebt dit bericht verwijderd", "Данное сообщение удалено", "Это сообщение удалено"),
        *("Вы удалили данное сообщение", "Bu mesaj silindi", "Bu mesajı sildiniz"),
        *("Pesan ini telah dihapus", "Pesan ini dihapus", "Anda menghapus pesan ini"),
        *("Ta wiadomość została usunięta", "تم حذف هذه الرسالة", "הודעה זו נמחקה"),
    )
)
_NOTICE = re.compile(
    r"null|Missed (?:group )?(?:voice|video) call|Waiting for this message"
    r"|Messages (?:and calls|to this (?:chat and calls|group)) are .{0,20}end-to-end encrypt.*"
)


def own_words(text: str, *, is_ios: bool, is_marked: bool) -> tuple[str, str | None]:
    """A message's words, and the reason for leaving out the rest, if there is any.

    `is_marked` is for a line that iOS begins with its mark, as it does where media were sent.
    """
    text = text.strip()
    if edited := _EDITED.search(text, max(0, len(text) - 80)):
        text = text[: edited.start()].rstrip(f" {_OWN}")
    first, _, caption = text.partition("\n")
    plain = _plain(first)
    if plain.rstrip(".").casefold() in _DELETED and not caption:
        return "", reasons.DELETED
    if _NOTICE.fullmatch(plain) and not caption:
        return "", reasons.NOTICES
    if _OMITTED.fullmatch(plain) or _ATTACHED.fullmatch(plain) or _ATTACHED.fullmatch(first):
        # Android names a document again where its caption would be.
        return "" if plain.startswith(_plain(caption)) else _plain(caption), reasons.MEDIA
    if is_ios and text.startswith(_OWN) and not plain.startswith("POLL:"):
        return "", reasons.MEDIA if is_marked else reasons.NOTICES
    if is_ios and f" {_OWN}" in text and (is_marked or text.endswith((" omitted", ">"))):
        caption = text[: text.index(f" {_OWN}")]
        is_file_name = re.search(r"\.[a-z]{3,4}(?: •)?\Z|•\Z", caption[-10:]) and "/" not in caption
        return "" if is_file_name else _plain(caption), reasons.MEDIA
    return (words := _plain(text)), None if words else reasons.EMPTY


def _plain(text: str) -> str:
    return text.translate(WITHOUT_MARKS).strip()
