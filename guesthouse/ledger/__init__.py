"""The rules of requests, holds, effects and reversals. Their SQL is in `store`."""
