//! Serves HTTP on one connection.
//!
//! The end of a client's input can mean two things. An agent that the user has interrupted hangs up, and its request
//! should be cancelled so that the model stops. A script may instead close its sending side as soon as it has sent,
//! and wait for the reply. TCP shows both alike, so they are told apart by when they happen.

use std::{
    convert::Infallible,
    io,
    pin::Pin,
    sync::{Arc, Weak},
    task::{Context, Poll, Waker, ready},
    time::{Duration, Instant},
};

use bytes::Bytes;
use hyper::{
    body::{Frame, SizeHint},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::body::{Body, BoxError, Request, Response};

/// How long a connection may idle, or dawdle over its headers. Clients give up on theirs sooner.
const IDLE_TIMEOUT: Duration = Duration::from_secs(600);
/// An end of input this soon after a request is a half-close. If it was a hang-up after all, the request is
/// cancelled a little later, when its reply cannot be written.
const HALF_CLOSE_WINDOW: Duration = Duration::from_secs(2);

/// Serves `stream` until it ends, with `answer` for each request.
pub async fn serve<S, F>(stream: S, answer: impl Fn(Request) -> F + Send + 'static)
where
    S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    F: Future<Output = Response> + Send + 'static,
{
    let replies = Arc::new(());
    let stream = HalfClosable { stream, replies: Arc::downgrade(&replies), last_input: Instant::now(), reader: None };
    let service = service_fn(move |request| {
        let (response, unfinished) = (answer(request), replies.clone());
        async { Ok::<_, Infallible>(response.await.map(|body| CountedBody { body, _unfinished: unfinished })) }
    });
    let mut server = http1::Builder::new();
    server.preserve_header_case(true).auto_date_header(false);
    server.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
    // A client that hangs up or talks nonsense is no concern of the others.
    server.serve_connection(TokioIo::new(stream), service).with_upgrades().await.ok();
}

/// A request's path with its query.
pub fn target(request: &Request) -> &str {
    request.uri().path_and_query().map_or("/", |target| target.as_str())
}

/// A reply's body, which keeps the reply counted as unfinished until it has all been sent.
struct CountedBody {
    body: Body,
    _unfinished: Arc<()>,
}

impl hyper::body::Body for CountedBody {
    type Data = Bytes;
    type Error = BoxError;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, BoxError>>> {
        Pin::new(&mut self.body).poll_frame(context)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

/// A stream that holds back the news of a half-close until the reply has been written.
struct HalfClosable<S> {
    stream: S,
    /// Has one strong reference for the connection, and one more for each reply that is not finished.
    replies: Weak<()>,
    last_input: Instant,
    /// Set while the end of input is being held back, to wake the reader that would have seen it.
    reader: Option<Waker>,
}

impl<S> HalfClosable<S> {
    fn owes_reply(&self) -> bool {
        self.replies.strong_count() > 1
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for HalfClosable<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.reader.is_none() {
            let filled = buffer.filled().len();
            ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
            if buffer.filled().len() > filled {
                self.last_input = Instant::now();
                return Poll::Ready(Ok(()));
            }
            if !self.owes_reply() || self.last_input.elapsed() > HALF_CLOSE_WINDOW {
                return Poll::Ready(Ok(()));
            }
        }
        self.reader = Some(context.waker().clone());
        Poll::Pending
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for HalfClosable<S> {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    /// The server flushes only when its own buffer is empty, so a finished reply has by then been written whole.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(Pin::new(&mut self.stream).poll_flush(context))?;
        if !self.owes_reply()
            && let Some(reader) = self.reader.take()
        {
            reader.wake();
        }
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
