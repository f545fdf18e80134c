"""What the Twitter bot datasets share: profiles, follow links and tweets."""
