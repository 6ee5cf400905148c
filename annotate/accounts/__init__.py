"""Who can sign in. What a person may do is a matter of each study's members."""
