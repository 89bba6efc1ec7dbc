from ctxviz.views.senses.exchange import LabelImport
from ctxviz.workspace.labels.reader import read_label_file


def import_labels(data_id, path, annotator=""):
    """Imports a file at once, leaving its conflicts as they are here."""
    return LabelImport(data_id, read_label_file(path), annotator=annotator).apply()
