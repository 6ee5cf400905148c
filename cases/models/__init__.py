from cases.models import sealed  # registers the tables that only `cases.key` may use
from cases.models.blinding import BlindingRule, BlindingRun, Marker
from cases.models.material import Answer, BlindedText, Case, CaseChart, CaseImage, OverlapCheck
from cases.models.records import Record
from cases.models.study import Member, SignInLink, Study
from cases.models.uploads import Intake, Upload, UploadPiece
