"""What every other package uses: settings, tables, sheets, numbers as text, and safe writing."""
