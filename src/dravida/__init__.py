"""Text classification and word tagging for Dravidian languages as people really write them.

Each name loads when it is first used, so that labelling a comment does not wait for what training needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from dravida.errors import DravidaError, naming_extras
from dravida.version import __version__ as __version__

_MODULE_OF = {
    "adapt": "api.adaptation",
    "load_dataset": "api.datasets",
    "ensemble": "api.ensembling",
    "Estimator": "api.estimator",
    "compare": "api.evaluation",
    "evaluate": "api.evaluation",
    "export": "api.exporting",
    "train_jointly": "api.joint_training",
    "label": "api.label",
    "label_files": "api.label_files",
    "pipeline": "api.pipelines",
    "train_reform": "api.reform_training",
    "summarize": "api.summarize",
    "train": "api.training",
    "train_recipe_set": "api.training",
    "Dataset": "data.examples",
    "Comparison": "evaluation.comparison",
    "Evaluation": "evaluation.results",
    "Classifier": "models.base",
    "Tagger": "models.base",
    "load": "models.loading",
    "Summary": "summary.results",
    "Recipe": "training.recipes",
    "Run": "training.run",
}
__all__ = [
    "Classifier",
    "Comparison",
    "Dataset",
    "DravidaError",
    "Estimator",
    "Evaluation",
    "Recipe",
    "Run",
    "Summary",
    "Tagger",
    "adapt",
    "compare",
    "ensemble",
    "evaluate",
    "export",
    "label",
    "label_files",
    "load",
    "load_dataset",
    "pipeline",
    "summarize",
    "train",
    "train_jointly",
    "train_recipe_set",
    "train_reform",
]

if TYPE_CHECKING:
    from dravida.api.adaptation import adapt
    from dravida.api.datasets import load_dataset
    from dravida.api.ensembling import ensemble
    from dravida.api.estimator import Estimator
    from dravida.api.evaluation import compare, evaluate
    from dravida.api.exporting import export
    from dravida.api.joint_training import train_jointly
    from dravida.api.label import label
    from dravida.api.label_files import label_files
    from dravida.api.pipelines import pipeline
    from dravida.api.reform_training import train_reform
    from dravida.api.summarize import summarize
    from dravida.api.training import train, train_recipe_set
    from dravida.data.examples import Dataset
    from dravida.evaluation.comparison import Comparison
    from dravida.evaluation.results import Evaluation
    from dravida.models.base import Classifier, Tagger
    from dravida.models.loading import load
    from dravida.summary.results import Summary
    from dravida.training.recipes import Recipe
    from dravida.training.run import Run
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'dravida' has no attribute {name!r}")
        with naming_extras():
            return getattr(import_module(f"dravida.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
