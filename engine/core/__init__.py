"""What every other package uses.

`settings` declares inputs, `table` holds the user's data, and `sheet` a table of results.
`numerals`, `wording` and `i18n` write for people. `errors` and `progress` are how work stops, and
`atomic` and `scratch` how it writes files without leaving half of one.
"""
