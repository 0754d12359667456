from annotator.core.jobs.kinds import periodic
from annotator.core.jobs.models import BULK
from annotator.learning.outside.storing import erase_abandoned

periodic(60, (BULK,))(erase_abandoned)
