"""Measures of attention, the sentences that they support, and the report card."""
