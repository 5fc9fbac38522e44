"""The recipe of the executable. It is no part of the installed app."""
