"""Writers of what a catalogue takes: spreadsheets, MARC 21, ELI and Akoma Ntoso."""
