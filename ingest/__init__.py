"""The archive itself: collecting, storing and describing pages."""
