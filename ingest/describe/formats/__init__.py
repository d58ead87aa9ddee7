"""Records as other systems read them. `writing` names the formats."""
