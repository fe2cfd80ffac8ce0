"""The PRISMA flow diagram, the methods paragraph and the audit trail."""
