"""The table within a grid."""
