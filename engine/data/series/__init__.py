"""The one series in a daily file that is to be forecast.

`find` is the way in. It asks `column_roles` which column is which, `tickers` which security, and
`order` and `calendar` which day comes first. `tushare` downloads such a file.
"""
