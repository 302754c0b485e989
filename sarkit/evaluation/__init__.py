"""Measuring drafts and rewards. Training never takes its reward from here."""
