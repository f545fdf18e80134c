"""Posts, and the cascades of reposts and replies that they start."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from fad_bench.core.graph import Graph
from fad_bench.synthetic.social.accounts import DAY, FARM, Accounts
from fad_bench.synthetic.social.links import random_neighbours

POSTS_PER_ACCOUNT = 3.0
REACTIONS_PER_POST = 0.7  # below 1, so that cascades die out
MESSAGES_PER_FARM = 3
MOST_GENERATIONS = 8


def draw_posts(accounts: Accounts, audience: Graph, rng: Generator) -> pd.DataFrame:
    """`audience` has an arc from each account to each one that sees its posts."""
    generations = [_originals(accounts, rng)]
    reach = np.sqrt(audience.degrees())
    reach *= REACTIONS_PER_POST / max(reach.mean(), 1e-9)
    while len(parents := generations[-1]) and len(generations) <= MOST_GENERATIONS:
        damping = 1.0 if len(generations) == 1 else 0.7
        parents = parents.loc[
            parents.index.repeat(rng.poisson(damping * reach[parents["account"]]))
        ]
        account = random_neighbours(audience, parents["account"].to_numpy(), rng)
        amplifies = accounts.is_fake[account] & accounts.slips(rng, len(account))
        is_repost = amplifies | (rng.random(len(account)) < 0.6)
        post = sum(map(len, generations)) + np.arange(len(account))
        seen = np.maximum(parents["time"].to_numpy(), accounts.joined[account])
        children = {
            "post": post,
            "account": account,
            "time": seen
            + 1
            + (rng.exponential(DAY, len(post)) * np.where(amplifies, 0.05, 1)).round(),
            "kind": np.where(is_repost, "repost", "reply"),
            "parent": parents["post"].to_numpy(),
            "content": np.where(is_repost, parents["content"], post),
        }
        generations.append(pd.DataFrame(children))
    posts = pd.concat(generations, ignore_index=True)
    ignored = accounts.is_fake[posts["account"]] & accounts.slips(rng, len(posts))
    likes = rng.poisson(4 * reach[posts["account"]] * np.where(ignored, 0.2, 1))
    return posts.assign(
        engagement=likes + np.bincount(posts["parent"] + 1, minlength=len(posts) + 1)[1:]
    )


def _originals(accounts: Accounts, rng: Generator) -> pd.DataFrame:
    """Farms repeat a few messages of their own, and people sometimes repeat a popular one."""
    account = np.repeat(
        np.arange(len(accounts)), rng.poisson(POSTS_PER_ACCOUNT * accounts.activity)
    )
    post = np.arange(len(account))
    meme = -1 - rng.integers(len(accounts) // 20 + 1, size=len(post))
    slogan = MESSAGES_PER_FARM * accounts.farm[account] + rng.integers(
        MESSAGES_PER_FARM, size=len(post)
    )
    scripted = (accounts.kind[account] == FARM) & accounts.slips(rng, len(post))
    content = np.where(rng.random(len(post)) < 0.1, meme, post)
    return pd.DataFrame(
        {
            "post": post,
            "account": account,
            "time": accounts.moment(rng, account),
            "kind": "post",
            "parent": -1,
            "content": np.where(scripted, -len(accounts) - 2 - slogan, content),
        }
    )
