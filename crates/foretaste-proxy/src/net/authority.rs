//! A certificate authority that can vouch for model API hosts and nothing else.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use data_encoding::HEXLOWER;
use rcgen::{
    BasicConstraints, CertificateParams, CidrSubnet, DistinguishedName, DnType, ExtendedKeyUsagePurpose,
    GeneralSubtree, IsCa, Issuer, KeyPair, KeyUsagePurpose, NameConstraints,
};
use rustls::{ServerConfig, pki_types::PrivateKeyDer};
use serde::{Deserialize, Serialize};

use super::provider;

/// The hosts, with their subdomains, whose TLS is terminated.
pub const MODEL_HOSTS: [&str; 10] = [
    "api.anthropic.com",
    "api.openai.com",
    "chatgpt.com",
    "generativelanguage.googleapis.com",
    "cloudcode-pa.googleapis.com",
    "aiplatform.googleapis.com",
    "openai.azure.com",
    "githubcopilot.com",
    "openrouter.ai",
    "opencode.ai",
];
const VERSION: u32 = 1;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// The most certificates kept. A guest can make up subdomains without end.
const MAX_LEAVES: usize = 256;

/// Whether the canonical `host` is a model API's.
pub fn is_model_host(host: &str) -> bool {
    let under = |name: &&str| host.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    MODEL_HOSTS.iter().any(under)
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    name: String,
    certificate: String,
    key: String,
    credential: String,
}

/// The certificate authority with which the proxy answers as a model API.
pub struct Authority {
    /// In PEM.
    pub certificate: String,
    /// What a guest shows to a proxy that listens beyond loopback.
    pub credential: String,
    issuer: Issuer<'static, KeyPair>,
    leaves: Mutex<HashMap<String, (SystemTime, Arc<ServerConfig>)>>,
}

impl Authority {
    /// One that lasts as long as this process, and whose key is never written.
    #[cfg(target_os = "linux")]
    pub fn temporary() -> Result<Self> {
        Self::from(Stored::new()?)
    }

    /// The one at `path`, made on first use.
    pub fn at(path: &Path) -> Result<Self> {
        let mut text = String::new();
        foretaste_fs::update(path, |old| {
            text =
                old.map_or_else(|| anyhow::Ok(serde_json::to_string_pretty(&Stored::new()?)?), |old| Ok(old.into()))?;
            Ok(old.is_none().then(|| text.clone()))
        })?;
        let authority = serde_json::from_str(&text).map_err(Into::into).and_then(Self::from);
        authority.with_context(|| format!("cannot use {}: delete it to make a new authority", path.display()))
    }

    fn from(Stored { version, name, certificate, key, credential }: Stored) -> Result<Self> {
        ensure!(version == VERSION, "it is from a later release");
        let issuer = Issuer::new(root(&name), KeyPair::from_pem(&key)?);
        Ok(Self { certificate, credential, issuer, leaves: Mutex::default() })
    }

    /// The TLS settings with which to answer as `host`.
    pub fn server(&self, host: &str) -> Result<Arc<ServerConfig>> {
        let mut leaves = self.leaves.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, server)) = leaves.get(host).filter(|(made, _)| made.elapsed().is_ok_and(|age| age < DAY)) {
            return Ok(server.clone());
        }
        let mut leaf = CertificateParams::new([host.to_owned()])?;
        dated(&mut leaf, "Foretaste", 30);
        leaf.is_ca = IsCa::ExplicitNoCa;
        leaf.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        leaf.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let chain = vec![leaf.signed_by(&key, &self.issuer)?.der().clone()];
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        let server = ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
        let mut server = server.with_no_client_auth().with_single_cert(chain, key)?;
        server.alpn_protocols = vec![b"http/1.1".into()];
        let server = Arc::new(server);
        if leaves.len() >= MAX_LEAVES {
            leaves.clear();
        }
        leaves.insert(host.into(), (SystemTime::now(), server.clone()));
        Ok(server)
    }
}

impl Stored {
    fn new() -> Result<Self> {
        let mut random = [0; 20];
        let filled = provider().secure_random.fill(&mut random);
        ensure!(filled.is_ok(), "the system gave no random numbers");
        let name = format!("Foretaste local CA {}", HEXLOWER.encode(&random[16..]));
        let key = KeyPair::generate()?;
        let certificate = root(&name).self_signed(&key)?.pem();
        Ok(Self {
            version: VERSION,
            name,
            certificate,
            key: key.serialize_pem(),
            credential: HEXLOWER.encode(&random[..16]),
        })
    }
}

fn root(name: &str) -> CertificateParams {
    let mut root = CertificateParams::default();
    dated(&mut root, name, 3650);
    root.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    root.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
    // Names of a kind that goes unmentioned would all be permitted.
    let every_address = [CidrSubnet::from_v4_prefix([0; 4], 0), CidrSubnet::from_v6_prefix([0; 16], 0)];
    root.name_constraints = Some(NameConstraints {
        permitted_subtrees: MODEL_HOSTS.map(|host| GeneralSubtree::DnsName(host.into())).into(),
        excluded_subtrees: every_address.map(GeneralSubtree::IpAddress).into(),
    });
    root
}

/// It starts early, because a guest's clock may lag.
fn dated(certificate: &mut CertificateParams, name: &str, days: u32) {
    certificate.distinguished_name = DistinguishedName::new();
    certificate.distinguished_name.push(DnType::CommonName, name);
    certificate.not_before = (SystemTime::now() - 7 * DAY).into();
    certificate.not_after = (SystemTime::now() + days * DAY).into();
}

#[cfg(test)]
mod tests {
    use rustls::{
        ClientConfig, ClientConnection, Connection, RootCertStore, ServerConnection,
        pki_types::{CertificateDer, pem::PemObject},
    };

    use super::*;

    fn handshake(trusted: &str, authority: &Authority, host: &str) -> Result<()> {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(trusted.as_bytes())?)?;
        let client = ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
        let client = client.with_root_certificates(roots).with_no_client_auth();
        let client = ClientConnection::new(client.into(), host.to_owned().try_into()?)?;
        let mut ends: [Connection; 2] = [client.into(), ServerConnection::new(authority.server(host)?)?.into()];
        while ends.iter().any(|end| end.is_handshaking()) {
            let mut bytes = Vec::new();
            ends[0].write_tls(&mut bytes)?;
            ends[1].read_tls(&mut &*bytes)?;
            ends[1].process_new_packets()?;
            ends.reverse();
        }
        Ok(())
    }

    #[test]
    fn a_stolen_key_vouches_only_for_model_hosts() {
        let folder = tempfile::tempdir().unwrap();
        let first = Authority::at(&folder.path().join("ca.json")).unwrap();
        let again = Authority::at(&folder.path().join("ca.json")).unwrap();
        assert_eq!((&first.certificate, &first.credential), (&again.certificate, &again.credential));
        for host in ["api.anthropic.com", "mine.openai.azure.com"] {
            handshake(&first.certificate, &again, host).unwrap();
        }
        for host in ["bank.example", "notchatgpt.com", "203.0.113.7"] {
            let error = handshake(&first.certificate, &again, host).unwrap_err();
            assert!(!is_model_host(host) && format!("{error:?}").contains("NameConstraintViolation"), "{error:?}");
        }
    }
}
