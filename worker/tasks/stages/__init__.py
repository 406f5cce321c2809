"""The stages of a run, in order."""

from worker.tasks.stage import Stage
from worker.tasks.stages.analyse import Analyse
from worker.tasks.stages.compare import Compare
from worker.tasks.stages.consult import ConsultDocuments
from worker.tasks.stages.deliver import Deliver
from worker.tasks.stages.evidence import Extract, Score, Survey
from worker.tasks.stages.fetch import FetchPages, ReadPages
from worker.tasks.stages.follow import Follow
from worker.tasks.stages.index import IndexDocuments
from worker.tasks.stages.matrix import AskOfRows, CheckRows, FetchRows, LayOutRows, ReadRows, SearchRows, Tabulate
from worker.tasks.stages.plan import PlanRun, Reflect
from worker.tasks.stages.recall import Recall
from worker.tasks.stages.refetch import Refetch, Reread
from worker.tasks.stages.revisit import ReadRevisited, Revisit
from worker.tasks.stages.search import RunSearches
from worker.tasks.stages.verify import Verify
from worker.tasks.stages.write import Examine, ReviewDraft, Write

STAGES: dict[str, Stage] = {
    stage.name: stage
    for stage in (
        IndexDocuments(),
        LayOutRows(),
        SearchRows(),
        FetchRows(),
        ReadRows(),
        AskOfRows(),
        CheckRows(),
        Tabulate(),
        Follow(),
        PlanRun(),
        Revisit(),
        ReadRevisited(),
        RunSearches(),
        ConsultDocuments(),
        Recall(),
        FetchPages(),
        ReadPages(),
        Score(),
        Survey(),
        Extract(),
        Verify(),
        Analyse(),
        Reflect(),
        Write(),
        Refetch(),
        Reread(),
        Examine(),
        ReviewDraft(),
        Compare(),
        Deliver(),
    )
}
