from annotator.results.study import load_study
from ml.requests import SharesRequest


def shares_document(project, **options):
    return load_study(project).shares(SharesRequest(**options)).document()
