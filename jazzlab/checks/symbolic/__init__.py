"""Runs a typed program on unknown inputs, giving a formula for each result.

It may import what `checks` may, but not `deciding`.

    execute(function, inputs.arguments, inputs, possible=lambda flag: True).results
"""
