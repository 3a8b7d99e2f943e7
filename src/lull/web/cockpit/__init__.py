"""The cockpit: pages made of panels, rendered on the server. Each folder has one feature's panels and templates."""
