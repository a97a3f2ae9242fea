"""A submission with one right function and two beginner's mistakes."""

import math


def mae(ys, pred):
    if len(ys) == 0 or len(ys) != len(pred):
        raise ValueError("ongeldige lengte")
    totaal = 0
    for i in range(len(ys)):
        totaal = totaal + abs(ys[i] - pred[i])
    return totaal / len(ys)


def kwadraatscores(ys, pred):
    if len(ys) != len(pred):
        raise ValueError("ongelijke lengte")
    kwadraten = [(ys[i] - pred[i]) ** 2 for i in range(len(ys))]
    mse = sum(kwadraten) / len(kwadraten)
    return mse, math.sqrt(mse)


def r2(ys, pred):
    if len(ys) == 0 or len(ys) != len(pred):
        raise ValueError("ongeldige lengte")
    gemiddelde = sum(ys) / len(ys)
    sst = sum((y - gemiddelde) ** 2 for y in ys)
    sse = sum((ys[i] - pred[i]) ** 2 for i in range(len(ys)))
    if sst == 0:
        return None
    return max(0, 1 - sse / sst)
