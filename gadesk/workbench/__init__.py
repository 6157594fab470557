"""The application without Qt: driving a session, the edit policy and conducting experiments."""
