"""The sentence encoder, and measures of similarity between texts."""
