from email import message_from_bytes, policy


class Inbox(list):
    """A handler for aiosmtpd, and the mails that it took."""

    busy = ()  # addresses
    visits = 0

    async def handle_QUIT(self, server, session, envelope):
        self.visits += 1
        return "221 Bye"

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such mailbox"
        if address in self.busy:
            return "451 Try again later"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.append(message_from_bytes(envelope.content, policy=policy.default))
        return "250 OK"
