"""Rules: functions from facts to findings. `catalog` lists them, `pages/` explains them."""
