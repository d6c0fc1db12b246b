"""The async twin of each store."""

from wellkept._async.twin import Twin, threaded
from wellkept._learning.extraction.store import Extraction
from wellkept._learning.retention import Retention
from wellkept._runtime.jobs import Jobs
from wellkept._stores.browsing import Records
from wellkept._stores.corrections.store import Corrections
from wellkept._stores.decisions import Decisions
from wellkept._stores.entities.store import Entities
from wellkept._stores.facts.profile import Profile
from wellkept._stores.facts.store import Facts
from wellkept._stores.facts.topics import Topics
from wellkept._stores.files.store import Files
from wellkept._stores.graph.store import Graph
from wellkept._stores.keys import Keys
from wellkept._stores.learnings.store import Learnings
from wellkept._stores.patterns import Patterns
from wellkept._stores.procedures.store import Procedures
from wellkept._stores.sessions.store import Sessions
from wellkept._stores.sessions.summaries import Summaries
from wellkept._stores.statements import Statements
from wellkept._stores.tool_memory.store import ToolMemory
from wellkept._stores.values.store import Values
from wellkept._stores.working import WorkingMemory


class AsyncRecords(Twin[Records]):
    list = threaded(Records.list)
    get = threaded(Records.get)
    changes = threaded(Records.changes)


class AsyncFacts(Twin[Facts]):
    list = threaded(Facts.list)
    recent = threaded(Facts.recent)
    get = threaded(Facts.get)
    history = threaded(Facts.history)
    update = threaded(Facts.update)
    correct = threaded(Facts.correct)
    retract = threaded(Facts.retract)


class AsyncTopics(Twin[Topics]):
    list = threaded(Topics.list)
    get = threaded(Topics.get)


class AsyncProfile(Twin[Profile]):
    get = threaded(Profile.get)
    update = threaded(Profile.update)
    history = threaded(Profile.history)


class AsyncSessions(Twin[Sessions]):
    list = threaded(Sessions.list)
    browse = threaded(Sessions.browse)
    message = threaded(Sessions.message)
    update_message = threaded(Sessions.update_message)


class AsyncSummaries(Twin[Summaries]):
    list = threaded(Summaries.list)


class AsyncWorkingMemory(Twin[WorkingMemory]):
    store = threaded(WorkingMemory.store)
    recall = threaded(WorkingMemory.recall)
    latest = threaded(WorkingMemory.latest)
    search = threaded(WorkingMemory.search)
    digest = threaded(WorkingMemory.digest)
    clear = threaded(WorkingMemory.clear)


class AsyncValues(Twin[Values]):
    set = threaded(Values.set)
    get = threaded(Values.get)
    entry = threaded(Values.entry)
    list = threaded(Values.list)
    delete = threaded(Values.delete)
    invalidate = threaded(Values.invalidate)
    bump_version = threaded(Values.bump_version)


class AsyncEntities(Twin[Entities]):
    upsert = threaded(Entities.upsert)
    get = threaded(Entities.get)
    list = threaded(Entities.list)
    search = threaded(Entities.search)
    remove_alias = threaded(Entities.remove_alias)
    merge = threaded(Entities.merge)
    add_fact = threaded(Entities.add_fact)
    facts = threaded(Entities.facts)
    retract_fact = threaded(Entities.retract_fact)


class AsyncGraph(Twin[Graph]):
    add = threaded(Graph.add)
    get = threaded(Graph.get)
    retract = threaded(Graph.retract)
    query = threaded(Graph.query)
    traverse = threaded(Graph.traverse)
    path = threaded(Graph.path)
    snapshot = threaded(Graph.snapshot)


class AsyncLearnings(Twin[Learnings]):
    save = threaded(Learnings.save)
    get = threaded(Learnings.get)
    update = threaded(Learnings.update)
    list = threaded(Learnings.list)
    search = threaded(Learnings.search)
    retire = threaded(Learnings.retire)


class AsyncCorrections(Twin[Corrections]):
    record = threaded(Corrections.record)
    get = threaded(Corrections.get)
    update = threaded(Corrections.update)
    list = threaded(Corrections.list)
    recall = threaded(Corrections.recall)
    counts = threaded(Corrections.counts)
    regression_cases = threaded(Corrections.regression_cases)


class AsyncStatements(Twin[Statements]):
    list = threaded(Statements.list)
    correct = threaded(Statements.correct)
    dismiss = threaded(Statements.dismiss)
    restore = threaded(Statements.restore)


class AsyncDecisions(Twin[Decisions]):
    log = threaded(Decisions.log)
    record_outcome = threaded(Decisions.record_outcome)
    get = threaded(Decisions.get)
    list = threaded(Decisions.list)
    search = threaded(Decisions.search)


class AsyncToolMemory(Twin[ToolMemory]):
    record = threaded(ToolMemory.record)
    best = threaded(ToolMemory.best)
    choose = threaded(ToolMemory.choose)
    list = threaded(ToolMemory.list)
    stats = threaded(ToolMemory.stats)
    entries = threaded(ToolMemory.entries)
    parameter_sets = threaded(ToolMemory.parameter_sets)
    history = threaded(ToolMemory.history)
    clear = threaded(ToolMemory.clear)


class AsyncPatterns(Twin[Patterns]):
    record = threaded(Patterns.record)
    find = threaded(Patterns.find)
    list = threaded(Patterns.list)
    get = threaded(Patterns.get)
    render = threaded(Patterns.render)
    apply = threaded(Patterns.apply)
    share = threaded(Patterns.share)


class AsyncProcedures(Twin[Procedures]):
    record = threaded(Procedures.record)
    recall = threaded(Procedures.recall)
    record_outcome = threaded(Procedures.record_outcome)
    get = threaded(Procedures.get)
    list = threaded(Procedures.list)


class AsyncFiles(Twin[Files]):
    write = threaded(Files.write)
    read = threaded(Files.read)
    get = threaded(Files.get)
    list = threaded(Files.list)
    versions = threaded(Files.versions)
    rename = threaded(Files.rename)
    delete = threaded(Files.delete)


class AsyncKeys(Twin[Keys]):
    create = threaded(Keys.create)
    list = threaded(Keys.list)
    revoke = threaded(Keys.revoke)


class AsyncRetention(Twin[Retention]):
    set = threaded(Retention.set)
    get = threaded(Retention.get)
    tenants = threaded(Retention.tenants)
    apply = threaded(Retention.apply)


class AsyncJobs(Twin[Jobs]):
    list = threaded(Jobs.list)
    retry = threaded(Jobs.retry)


class AsyncExtraction(Twin[Extraction]):
    status = threaded(Extraction.status)
    request = threaded(Extraction.request)
    preview = threaded(Extraction.preview)
