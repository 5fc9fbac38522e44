"""Tables: Qt item models over Sheets."""
