"""`server-sim monitor`: sending this machine's samples to a site. It needs no Django."""
