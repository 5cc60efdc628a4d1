"""The club's Jellyfin server: which films it holds, and which of them linked members finish."""
