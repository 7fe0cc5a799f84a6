package io.github.asyncapikafka.testing;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.apache.kafka.common.requests.ResponseHeader;
import org.jspecify.annotations.Nullable;

/**
 * Relays connections from one loopback port to another, and can become a black hole.
 * Neither side then hears anything, not even of a close. As with TCP's retransmissions,
 * what was sent meanwhile arrives late once the network is back.
 */
final class LoopbackProxy implements AutoCloseable {

	private final Set<Closeable> sockets = ConcurrentHashMap.newKeySet();

	private final InetAddress loopback = InetAddress.getByName("127.0.0.1");

	private final ServerSocket server;

	private final int target;

	private final @Nullable RequestRule rule;

	private volatile CompletableFuture<Boolean> passable = CompletableFuture.completedFuture(true);

	LoopbackProxy(int port, int target, @Nullable RequestRule rule) throws IOException {
		this.rule = rule;
		this.server = new ServerSocket(port, 200, this.loopback);
		this.target = target;
		spawn(() -> {
			while (true) {
				Socket client = this.server.accept();
				this.sockets.add(client);
				spawn(() -> connect(client), client);
			}
		}, this.server);
	}

	synchronized void blackHole(boolean on) {
		if (!on) {
			this.passable.complete(true);
		}
		else if (this.passable.isDone()) {
			this.passable = new CompletableFuture<>();
		}
	}

	private void connect(Socket client) throws IOException {
		try (Socket broker = new Socket(this.loopback, this.target)) {
			if (this.rule != null) {
				enforce(this.rule, client, broker);
			}
			else {
				spawn(() -> relay(broker, client), client);
				relay(client, broker);
			}
		}
	}

	/** One request at a time, as a broker serves a connection. */
	private static void enforce(RequestRule rule, Socket client, Socket broker) throws IOException {
		while (true) {
			ByteBuffer frame = read(client);
			ByteBuffer body = frame.duplicate();
			RequestHeader header = RequestHeader.parse(body);
			AbstractRequest request = AbstractRequest.parseRequest(header.apiKey(), header.apiVersion(),
					new ByteBufferAccessor(body)).request;
			Errors verdict = rule.check(request);
			if (verdict == Errors.NONE) {
				write(broker, frame);
				write(client, read(broker));
			}
			else {
				ResponseHeader answer = header.toResponseHeader();
				write(client, RequestUtils.serialize(answer.data(), answer.headerVersion(),
						request.getErrorResponse(verdict.exception()).data(), header.apiVersion()));
			}
		}
	}

	private static ByteBuffer read(Socket from) throws IOException {
		DataInputStream input = new DataInputStream(from.getInputStream());
		byte[] frame = new byte[input.readInt()];
		input.readFully(frame);
		return ByteBuffer.wrap(frame);
	}

	private static void write(Socket to, ByteBuffer frame) throws IOException {
		to.setTcpNoDelay(true);
		to.getOutputStream()
			.write(ByteBuffer.allocate(4 + frame.remaining()).putInt(frame.remaining()).put(frame).array());
	}

	private void relay(Socket from, Socket to) throws IOException {
		to.setTcpNoDelay(true);
		InputStream input = from.getInputStream();
		byte[] buffer = new byte[16 * 1024];
		try {
			for (int length = input.read(buffer); length >= 0; length = input.read(buffer)) {
				this.passable.join();
				to.getOutputStream().write(buffer, 0, length);
			}
		}
		finally {
			this.passable.join();
		}
	}

	private void spawn(Transfer transfer, Closeable socket) {
		Thread thread = new Thread(() -> {
			try (socket) {
				transfer.run();
			}
			catch (IOException ex) {
				// One side has gone, and closing the socket tells the other
			}
			this.sockets.remove(socket);
		}, "loopback-proxy");
		thread.setDaemon(true);
		thread.start();
	}

	@Override
	public void close() {
		blackHole(false);
		this.sockets.add(this.server);
		for (Closeable socket : this.sockets) {
			try {
				socket.close();
			}
			catch (IOException ex) {
				// The others must still be closed
			}
		}
	}

	private interface Transfer {

		void run() throws IOException;

	}

}
