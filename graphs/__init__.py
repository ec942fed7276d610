"""Methods as YAML graphs: their schema, checker and compiler."""
