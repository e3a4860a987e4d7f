"""A file in; runs of text, rules, pictures, form fields and pixels out. The only user of the PDF engine."""
