"""Any scikit-learn classifier as a detector, on account and structural features."""

from sklearn.ensemble import ExtraTreesClassifier

from fad_bench import FeatureLearner, register


@register("extra-trees", inductive=True, multiclass=True)
class ExtraTrees(FeatureLearner):
    """Extremely randomised trees."""

    trees: int = 200

    def model(self, task):
        return ExtraTreesClassifier(self.trees, min_samples_leaf=2, random_state=task.seed)
