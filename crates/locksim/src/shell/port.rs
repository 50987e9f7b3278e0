//! A node's port, which stays ours while the node is dead.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr};

use mio::net::{TcpListener, TcpStream};
use mio::{Interest, Registry, Token};
use socket2::{Domain, SockRef, Socket, Type};

const BACKLOG: i32 = 4096;

enum State {
    Listening(TcpListener),
    /// Bound and not listening: it refuses connections, and nobody else can take it.
    Reserved(Socket),
    Lost,
}

pub(crate) struct Port {
    addr: SocketAddr,
    state: State,
}

impl Port {
    pub fn open(addr: SocketAddr) -> io::Result<Self> {
        let listener = listen(bind(addr)?)?;
        Ok(Self { addr: listener.local_addr()?, state: State::Listening(listener) })
    }

    /// Where a client on this machine reaches it.
    pub fn local_addr(&self) -> SocketAddr {
        match self.addr {
            addr if !addr.ip().is_unspecified() => addr,
            SocketAddr::V4(addr) => (Ipv4Addr::LOCALHOST, addr.port()).into(),
            SocketAddr::V6(addr) => (Ipv6Addr::LOCALHOST, addr.port()).into(),
        }
    }

    pub fn watch(&mut self, registry: &Registry, token: Token) -> io::Result<()> {
        let State::Listening(listener) = &mut self.state else { return Ok(()) };
        registry.register(listener, token, Interest::READABLE)
    }

    pub fn accept(&self) -> io::Result<(TcpStream, SocketAddr)> {
        let State::Listening(listener) = &self.state else {
            return Err(io::ErrorKind::WouldBlock.into());
        };
        listener.accept()
    }

    pub fn refuse(&mut self, registry: &Registry) -> io::Result<()> {
        if let State::Listening(mut listener) = std::mem::replace(&mut self.state, State::Lost) {
            registry.deregister(&mut listener)?;
            // A child process that is being spawned may hold a copy of it for a moment.
            _ = SockRef::from(&listener).shutdown(Shutdown::Both);
        }
        let socket = bind(self.addr)?;
        socket.set_reuse_address(false)?;
        self.state = State::Reserved(socket);
        Ok(())
    }

    pub fn resume(&mut self, registry: &Registry, token: Token) -> io::Result<()> {
        let socket = match std::mem::replace(&mut self.state, State::Lost) {
            State::Listening(listener) => {
                self.state = State::Listening(listener);
                return Ok(());
            }
            State::Reserved(socket) => socket,
            State::Lost => bind(self.addr)?,
        };
        self.state = State::Listening(listen(socket)?);
        self.watch(registry, token)
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        if let State::Listening(listener) = &self.state {
            _ = SockRef::from(listener).shutdown(Shutdown::Both);
        }
    }
}

/// Lets the port be bound while old connections linger. Windows allows that anyway, and there the
/// option would let another process steal it.
fn allow_lingerers(socket: &Socket) -> io::Result<()> {
    socket.set_reuse_address(cfg!(not(windows)))
}

fn bind(addr: SocketAddr) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(addr), Type::STREAM, None)?;
    allow_lingerers(&socket)?;
    socket.bind(&addr.into())?;
    Ok(socket)
}

fn listen(socket: Socket) -> io::Result<TcpListener> {
    allow_lingerers(&socket)?;
    socket.listen(BACKLOG)?;
    socket.set_nonblocking(true)?;
    Ok(TcpListener::from_std(socket.into()))
}
