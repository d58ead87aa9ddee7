"""What all of the portal's apps use: permissions, errors, pagination, form fields and charts."""
