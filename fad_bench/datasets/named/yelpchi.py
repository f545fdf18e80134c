"""Reviewers of Chicago hotels and restaurants on Yelp."""

import pandas as pd

from fad_bench.core.dataset import Dataset, register_dataset
from fad_bench.datasets.bipartite import users_and_items
from fad_bench.datasets.download import GITHUB, RawFile

REVIEWS = RawFile(
    "yelpchi/metadata.gz",
    GITHUB + "safe-graph/UGFraud/dad89df69c15b092c1331b6093b9c5c878d4be2f/"
    "Yelp_Data/YelpChi/metadata.gz",
    "04b65b3eb0e3a7aff0c080447bc30d5f7fa3832db7b735c3161a1db671556090",
)
FILTERED = -1


@register_dataset(
    "yelpchi-users",
    label_meaning="1 = Yelp filtered at least one of the user's reviews",
    citation="Mukherjee et al., ICWSM 2013; Rayana and Akoglu, KDD 2015",
    licence="Apache-2.0",
)
def yelpchi_users() -> Dataset:
    """38,063 Yelp users, linked to the 201 businesses that they reviewed."""
    columns = ["user", "business", "rating", "label", "date"]
    reviews = pd.read_csv(REVIEWS.fetch(), sep=" ", names=columns)
    users = reviews["user"].to_numpy()
    return users_and_items(
        users,
        reviews["business"].to_numpy(),
        fake_users=users[reviews["label"] == FILTERED],
        item_type="business",
        note="Nodes are users and businesses. Figures published for the YelpChi graph of "
        "reviews do not apply.",
    )
