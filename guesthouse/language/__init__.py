"""Understanding text: routes, dates, facts and the check on drafts."""
