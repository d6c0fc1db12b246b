"""A dry run: the real calls and the real writes, in a transaction that is then undone."""

from wellkept._learning.extraction.asking import ask_about
from wellkept._learning.extraction.batch import take_batch
from wellkept._learning.extraction.proposal import Proposal
from wellkept._learning.extraction.speakers import Speakers
from wellkept._learning.extraction.writing import write_answer
from wellkept._runtime.access import Access, rolled_back_if
from wellkept._stores.entities.writing import write_own
from wellkept._stores.sessions.append import check_messages, unsaved_messages


def preview(access: Access, given: object) -> list[Proposal]:
    transaction = write_own(access)  # checks the grants before any call is paid for
    messages = unsaved_messages(access, check_messages(access, "", given))
    speakers, answers, done = Speakers(access, messages), [], 0
    while done < len(messages):
        before = messages[done - 1] if done else None
        most = max(1, access.settings.extraction_batch)
        batch = take_batch(access, speakers, before, messages[done:], most)
        answers.append(ask_about(access, batch.said))
        done += len(batch.taken)
    proposals = []
    with rolled_back_if(True, transaction) as writer:
        for answer in answers:
            proposals += write_answer(access, writer, answer)
    return proposals
