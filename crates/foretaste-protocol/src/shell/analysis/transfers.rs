//! Notes what a command sends over the network.

use super::Analysis;
use crate::{
    effects::Transfer,
    shell::{network::Request, value::Value},
};

impl Analysis {
    /// Notes that the command at `index` makes `request`.
    pub(super) fn send(&mut self, mut request: Request, index: usize) {
        for file in &request.files {
            let content = self.read(file);
            request.payload.append(&content);
        }
        self.spend(request.payload.size() + request.login.size());
        self.effects.commands[index].transfer = Some(Transfer {
            addresses: request.addresses,
            login: request.login.into_data(),
            payload: request.payload.into_data(),
            publishes: request.publishes,
        });
    }

    /// Notes that the command at `index` sends its `output`, if it is redirected to `/dev/tcp/host/port`.
    pub(super) fn send_to_socket(&mut self, output: &Value, index: usize) {
        let sockets = self
            .scope
            .redirects
            .iter()
            .filter_map(|file| file.strip_prefix("/dev/tcp").or_else(|_| file.strip_prefix("/dev/udp")).ok());
        let addresses: Vec<_> = sockets.map(|address| address.to_string_lossy().into_owned()).collect();
        if !addresses.is_empty() {
            let payload = self.copy(output);
            self.send(Request { addresses, payload, ..Request::default() }, index);
        }
    }
}
