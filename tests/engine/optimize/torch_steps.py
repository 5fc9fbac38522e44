"""Writes torch_steps.json with PyTorch, which the project does not otherwise need."""

import json
from pathlib import Path

STEPS, KEPT = 60, (1, 2, 3, 10, 60)
START = (-1.2, 1.0)
# Our method and settings, and PyTorch's class with the same ones.
OPTIMISERS = {
    "gd": ({}, "SGD", {}),
    "momentum": ({"beta": 0.8}, "SGD", {"momentum": 0.8}),
    "adagrad": ({"epsilon": 1e-3}, "Adagrad", {"eps": 1e-3}),
    "rmsprop": ({"decay": 0.95, "epsilon": 1e-3}, "RMSprop", {"alpha": 0.95, "eps": 1e-3}),
    "adadelta": ({"decay": 0.7, "epsilon": 1e-3}, "Adadelta", {"rho": 0.7, "eps": 1e-3}),
    "adam": (
        {"beta": 0.8, "beta2": 0.9, "epsilon": 1e-3},
        "Adam",
        {"betas": (0.8, 0.9), "eps": 1e-3},
    ),
    "adamw": ({"weight_decay": 0.3}, "AdamW", {"weight_decay": 0.3}),
}
# Our formula, and PyTorch's scheduler for it.
SCHEDULES = {
    "0.001": ("ConstantLR", {"factor": 1}),
    "0.001*0.5^floor(t/7)": ("StepLR", {"step_size": 7, "gamma": 0.5}),
    "0.001*0.95^t": ("ExponentialLR", {"gamma": 0.95}),
    "0.001*(1 + cos(pi*t/T))/2": ("CosineAnnealingLR", {"T_max": STEPS}),
    "0.001*min(1, (t + 1)/5)": ("LinearLR", {"start_factor": 0.2, "total_iters": 4}),
}
PATH = Path(__file__).with_suffix(".json")


def path_of(method, rate):
    import torch

    point = torch.tensor(START, dtype=torch.float64, requires_grad=True)
    (_ours, name, settings), (kind, pace) = OPTIMISERS[method], SCHEDULES[rate]
    optimiser = getattr(torch.optim, name)([point], lr=0.001, **settings)
    scheduler = getattr(torch.optim.lr_scheduler, kind)(optimiser, **pace)
    for step in range(1, STEPS + 1):
        optimiser.zero_grad()
        x, y = point
        ((1 - x) ** 2 + 100 * (y - x**2) ** 2).backward()
        optimiser.step()
        scheduler.step()
        if step in KEPT:
            yield point.tolist()


if __name__ == "__main__":
    paths = {f"{m} {rate}": list(path_of(m, rate)) for m in OPTIMISERS for rate in SCHEDULES}
    lines = (f"{json.dumps(name)}: {json.dumps(path)}" for name, path in paths.items())
    PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")
