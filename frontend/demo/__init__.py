"""The example behind `annotate demo`. Its answers are model-written and no medical advice."""
