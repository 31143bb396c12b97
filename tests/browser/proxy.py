"""A loopback proxy that drops, repeats and delays websocket messages. HTTP passes unchanged."""

import asyncio
import re
import secrets
from contextlib import contextmanager, suppress
from itertools import cycle
from threading import Semaphore, Thread
from urllib.parse import urlsplit

TO_KERNEL, TO_PAGE = "to kernel", "to page"
DISCONNECT = None  # as a rule's result: drop the message and close the socket
DELIVER, DROP, REPEAT = (0,), (), (0, 0)
CLOSE_OPCODE = 8


async def read_message(reader):
    """Return the opcode and the unmasked payload of a message, joining its fragments."""
    opcode, payload = 0, b""
    while True:
        first_byte, second_byte = await reader.readexactly(2)
        length = second_byte & 127
        if length >= 126:
            length = int.from_bytes(await reader.readexactly(2 if length == 126 else 8))
        mask = await reader.readexactly(4) if second_byte & 128 else None
        data = await reader.readexactly(length)
        payload += bytes(byte ^ key for byte, key in zip(data, cycle(mask))) if mask else data
        opcode = opcode or first_byte & 15
        if first_byte & 128:
            return opcode, payload


def encode_frame(opcode, payload, *, is_masked):
    length = len(payload)
    code, size = (length, 0) if length < 126 else (126, 2) if length < 65536 else (127, 8)
    header = bytes([128 | opcode, 128 * is_masked | code])
    return header + (length.to_bytes(size) if size else b"") + bytes(4 * is_masked) + payload


def renew_message_id(payload):
    """A kernel rejects an identical message by its signature, which would hide a duplicate."""
    pattern = rb'(?<="msg_id":")[0-9a-f]{8}'
    return re.sub(pattern, secrets.token_hex(4).encode(), payload, count=1)


class Proxy:
    """`rule(direction, payload)` returns the delay in seconds of each copy to deliver."""

    def __init__(self, target_url):
        self.target_port = urlsplit(target_url).port
        self.rule = None
        self.fault_count = 0
        self.injection_slot = Semaphore()

    def inject_once(self, direction, pattern, fault):
        """Apply `fault` to the next message in `direction` that matches `pattern`.

        Block until the previous injection has been applied.
        """
        assert self.injection_slot.acquire(timeout=30), "the previous pattern matched no message"

        def apply_fault_once(actual_direction, payload):
            if actual_direction != direction or not re.search(pattern, payload):
                return DELIVER
            self.rule = None
            self.injection_slot.release()
            return fault

        self.rule = apply_fault_once

    async def relay_bytes(self, reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()

    async def relay_messages(self, reader, writer, direction):
        def write_frame(opcode, payload):
            if not writer.is_closing():
                writer.write(encode_frame(opcode, payload, is_masked=direction == TO_KERNEL))

        if direction == TO_PAGE:
            writer.write(await reader.readuntil(b"\r\n\r\n"))
        while True:
            opcode, payload = await read_message(reader)
            rule = self.rule
            delays = rule(direction, payload) if rule and opcode < CLOSE_OPCODE else DELIVER
            self.fault_count += delays != DELIVER
            if delays is DISCONNECT:
                return
            for index, delay in enumerate(delays):
                is_renewed = index and direction == TO_KERNEL and b'"channel":{' in payload
                copy = renew_message_id(payload) if is_renewed else payload
                if delay:
                    asyncio.get_running_loop().call_later(delay, write_frame, opcode, copy)
                else:
                    write_frame(opcode, copy)

    async def handle_connection(self, page_reader, page_writer):
        writers, tasks = [page_writer], []
        try:
            with suppress(OSError, EOFError):
                head = await page_reader.readuntil(b"\r\n\r\n")
                reader, writer = await asyncio.open_connection("127.0.0.1", self.target_port)
                writers.append(writer)
                writer.write(head)
                is_websocket = b"upgrade: websocket" in head.lower()
                for *pipe, direction in (
                    (page_reader, writer, TO_KERNEL),
                    (reader, page_writer, TO_PAGE),
                ):
                    relay = (
                        self.relay_messages(*pipe, direction)
                        if is_websocket
                        else self.relay_bytes(*pipe)
                    )
                    tasks.append(asyncio.create_task(relay))
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            for writer in writers:
                writer.close()
            await asyncio.gather(*tasks, return_exceptions=True)


@contextmanager
def run_proxy(target_url):
    """Yield a `Proxy` for the loopback server at `target_url`, with its own `url` set."""
    proxy, loop = Proxy(target_url), asyncio.new_event_loop()
    thread = Thread(target=loop.run_forever, daemon=True)
    thread.start()
    start = asyncio.start_server(proxy.handle_connection, "127.0.0.1", 0)
    server = asyncio.run_coroutine_threadsafe(start, loop).result()
    proxy.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"

    async def shut_down():
        server.close()
        server.abort_clients()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        await asyncio.gather(*tasks, return_exceptions=True)

    try:
        yield proxy
    finally:
        asyncio.run_coroutine_threadsafe(shut_down(), loop).result(30)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
