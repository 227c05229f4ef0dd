"""What a browser meets: pages, sockets, styles and scripts. Internal."""
