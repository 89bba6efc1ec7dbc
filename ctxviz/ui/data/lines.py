from ctxviz.ui.concordance import concordance as show_lines  # noqa: F401
