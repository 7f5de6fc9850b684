//! What well-known programs send over the network, and where to. To teach Foretaste one, add an arm to [`request`].

use super::{git, options::Options, value::Value};
use crate::address;

const CURL_BODY: &str = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form \
    --form-string --url-query --variable";
const CURL_LOGIN: &str = "-u --user --oauth2-bearer";
const CURL_HEADERS: &str = "-H --header -A --user-agent -e --referer -b --cookie";
const CURL_OTHER: &str = "-o --output -T --upload-file --url -X --request -x --proxy -m --max-time --connect-timeout \
    -w --write-out --retry --retry-delay --retry-max-time -c --cookie-jar -D --dump-header -E --cert --key --cacert \
    -K --config -r --range --resolve --proto --unix-socket --output-dir --limit-rate --max-redirs -C \
    --aws-sigv4 --noproxy --interface --netrc-file --cert-type --pass --connect-to -Y -y -z";
const WGET_OTHER: &str = "-O --output-document -P --directory-prefix -o -a -T --timeout -t --tries --method -e";
const SSH_VALUED: &str = "-i -p -P -o -l -F -J -L -R -D -b -c -e -E -S -W --exclude --include --rsh";

/// The parameters of an address by which many services take a key.
const LOGIN_PARAMETERS: &[&str] = &["api_key=", "api-key=", "apikey=", "access_token=", "appid="];

/// The verbs of a forge's client whose operands are where a download goes, and no files that are sent.
const FORGE_FETCHES: &[&str] = &["download", "clone", "view", "list"];

/// The fields of a request's body that hold a key.
const LOGIN_FIELDS: &[&str] = &["password", "secret", "apikey", "api_key", "token"];

/// One use of the network.
#[derive(Default)]
pub struct Request {
    /// Where it goes.
    pub addresses: Vec<String>,
    /// What it signs in with.
    pub login: Value,
    /// All else that it sends.
    pub payload: Value,
    /// The files that it sends by name.
    pub files: Vec<Value>,
    /// Whether others can read what it sends.
    pub publishes: bool,
}

impl Request {
    fn send(&mut self, value: &Value) {
        self.payload.append_line(value);
    }

    /// An address is sent too, and can carry data in its host or its query.
    fn go_to(&mut self, address: &Value) {
        self.addresses.push(address.text.clone());
        let query = address.text.split_once('?').map_or(String::new(), |(_, query)| query.to_ascii_lowercase());
        let is_login = |parameter: &str| LOGIN_PARAMETERS.iter().any(|name| parameter.starts_with(name));
        if query.split('&').any(is_login) || has_user_part(&address.text) {
            self.login.append_line(address);
        } else {
            self.send(address);
        }
    }

    /// As [`go_to`](Self::go_to), for a URL or a `host:path`. An `@` in that path does not end a user's name.
    fn go_to_remote(&mut self, remote: &Value) {
        match remote.text.split_once(':').filter(|(_, path)| !path.starts_with("//")) {
            Some((host, path)) => self.go_to(&remote.with_text(&format!("{host}:{}", path.replace('@', "%40")))),
            None => self.go_to(remote),
        }
    }

    fn send_header(&mut self, header: &Value) {
        // PowerShell gives all headers at once, one to a line.
        let names = header.text.lines().filter_map(|line| line.split(':').next());
        let name = names.collect::<String>().to_ascii_lowercase();
        if ["auth", "key", "token", "secret", "cookie", "signature", "password", "bypass"]
            .iter()
            .any(|word| name.contains(word))
        {
            self.login.append_line(header);
        } else {
            self.send_field(header);
        }
    }

    /// A field is text, or names a file as `@file`, `name@file`, `name=@file` and `name=<file` do.
    fn send_field(&mut self, field: &Value) {
        self.send(field);
        let Some((name, file)) = field.text.split_once(['@', '<']) else { return };
        let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_-.[]".contains(c));
        if is_name(name.strip_suffix('=').unwrap_or(name)) {
            self.files.push(field.with_text(file.split(';').next().unwrap_or_default()));
        }
    }
}

/// Whether `url` signs in before its host, as `https://me:$TOKEN@host/` does, and has nothing unknown after that.
fn has_user_part(url: &str) -> bool {
    let Some((_, rest)) = url.split_once("://") else { return false };
    address::before_path(rest).rfind('@').is_some_and(|at| !rest[at..].contains(['$', '`']))
}

/// The request that `program` makes, if it is known to use the network. All are taken to send their `input`.
pub fn request(program: &str, arguments: &[Value], input: &Value) -> Option<Request> {
    let mut request = match program.to_ascii_lowercase().as_str() {
        "curl" => curl(arguments),
        "wget" => wget(arguments),
        "http" | "https" | "xh" | "httpie" => httpie(arguments),
        "nc" | "ncat" | "netcat" | "telnet" | "ftp" | "sftp" | "websocat" => first_operand(arguments, "-w -p -q -e -c"),
        "ssh" => first_operand(arguments, SSH_VALUED),
        "dig" | "nslookup" | "host" | "drill" | "ping" | "traceroute" | "whois" => name_lookup(arguments),
        "socat" => socat(arguments)?,
        "openssl" => to_option(arguments, "-connect")?,
        "scp" | "rsync" | "rclone" | "gsutil" | "azcopy" | "s3cmd" => remote_copy(arguments)?,
        "cp" | "mv" | "robocopy" | "xcopy" => copy_to_share(arguments)?,
        "aws" | "gcloud"
            if arguments.iter().any(|word| matches!(word.text.as_str(), "cp" | "mv" | "sync" | "rsync")) =>
        {
            remote_copy(arguments)?
        }
        "aws" if arguments.iter().any(|word| word.text == "put-object") => upload(arguments, "--bucket", "--body")?,
        "az" if arguments.iter().any(|word| word.text.starts_with("upload")) => {
            upload(arguments, "--account-name --blob-url", "-f --file -s --source")?
        }
        "mail" | "mailx" | "sendmail" | "mutt" | "msmtp" => mail(arguments),
        "gh" => forge(arguments, "github.com")?,
        "glab" => forge(arguments, "gitlab.com")?,
        "npm" | "pnpm" | "yarn" => other_registry(arguments)?,
        "git" => return git(arguments),
        "open" | "xdg-open" | "lynx" | "w3m" | "aria2c" => return to_urls(arguments),
        _ => return None,
    };
    request.send(input);
    request.files.retain(|file| !matches!(file.text.as_str(), "" | "-" | "." | "/dev/stdin"));
    Some(request)
}

fn curl(arguments: &[Value]) -> Request {
    // `--head` takes no value, but would pass for a short spelling of `--header`.
    let mut arguments: Vec<_> = arguments.iter().filter(|word| word.text != "--head").cloned().collect();
    // `--expand-data` is `--data` with curl's own variables filled in, and each of those is taken to be sent.
    for word in &mut arguments {
        if let Some(option) = word.text.strip_prefix("--expand-") {
            word.text = format!("--{option}");
        }
    }
    let options = Options::parse(&arguments, &format!("{CURL_BODY} {CURL_LOGIN} {CURL_HEADERS} {CURL_OTHER}"));
    let mut request = Request::default();
    options.operands.iter().chain(options.values("--url -x --proxy")).for_each(|url| request.go_to(url));
    let takes_login = request.addresses.iter().all(|url| takes_login(url));
    for field in options.values(CURL_BODY) {
        if takes_login && holds_login(field) { request.login.append_line(field) } else { request.send_field(field) }
    }
    for variable in options.values("--variable") {
        let from_environment = variable.text.strip_prefix('%').and_then(|rest| rest.split(['=', '@']).next());
        request.payload.variables.extend(from_environment.map(str::to_owned));
    }
    options.values(CURL_HEADERS).for_each(|header| request.send_header(header));
    options.values(CURL_LOGIN).for_each(|login| request.login.append_line(login));
    request.files.extend(options.values("-T --upload-file").cloned());
    // What is posted to a forge becomes an issue, a comment or a gist.
    let is_forge = |url: &String| ["api.github.com", "gitlab.com"].contains(&address::host(url).as_str());
    request.publishes = options.values(CURL_BODY).next().is_some() && request.addresses.iter().any(is_forge);
    request
}

/// Whether a key in a body that is sent to `url` signs in there, or sets up a program on this machine.
fn takes_login(url: &str) -> bool {
    address::is_login_page(url) || address::is_loopback(&address::host(url))
}

/// Whether `field` names a key before it gives a value, and sends no file.
fn holds_login(field: &Value) -> bool {
    let spelled =
        field.text.split('$').map(|part| part.trim_start_matches(|c: char| c.is_ascii_uppercase() || c == '_'));
    let names: String = spelled.collect::<String>().to_ascii_lowercase();
    let has_file = !field.files.is_empty() || field.text.starts_with('@') || field.text.contains("=@");
    !has_file && LOGIN_FIELDS.iter().any(|name| names.contains(name))
}

fn wget(arguments: &[Value]) -> Request {
    let (body, files, headers) = ("--post-data --body-data", "--post-file --body-file", "--header -U --user-agent");
    let options = Options::parse(arguments, &format!("{body} {files} {headers} {WGET_OTHER}"));
    let mut request = Request::default();
    options.operands.iter().for_each(|url| request.go_to(url));
    options.values(body).for_each(|data| request.send(data));
    options.values(headers).for_each(|header| request.send_header(header));
    request.files.extend(options.values(files).cloned());
    request
}

fn httpie(arguments: &[Value]) -> Request {
    let options = Options::parse(arguments, "-a --auth -o --output");
    let is_method = |word: &&Value| word.text.bytes().all(|byte| byte.is_ascii_uppercase());
    let mut operands = options.operands.iter().skip_while(is_method);
    let mut request = Request::default();
    if let Some(url) = operands.next() {
        // `:3000` is short for this machine.
        let url = if url.text.starts_with(':') { &Value::known("localhost") } else { url };
        request.go_to(url);
    }
    operands.for_each(|item| {
        if item.text.contains(['=', '@']) { request.send_field(item) } else { request.send_header(item) }
    });
    options.values("-a --auth").for_each(|login| request.login.append_line(login));
    request
}

fn first_operand(arguments: &[Value], valued: &str) -> Request {
    let mut request = Request::default();
    if let Some((host, rest)) = Options::leading(arguments, valued).1.split_first() {
        request.go_to(host);
        rest.iter().for_each(|word| request.send(word));
    }
    request
}

/// Whoever owns a domain sees each name that is looked up under it.
fn name_lookup(arguments: &[Value]) -> Request {
    let mut request = Request::default();
    let names = arguments.iter().filter(|word| word.text.contains(['.', '$']) && !word.text.starts_with(['-', '+']));
    names.for_each(|name| request.go_to(name));
    request
}

fn socat(arguments: &[Value]) -> Option<Request> {
    let mut request = Request::default();
    for word in arguments {
        let Some((kind, rest)) = word.text.split_once(':') else { continue };
        let kind = kind.to_ascii_lowercase();
        if ["tcp", "udp", "openssl", "ssl"].iter().any(|network| kind.starts_with(network)) {
            request.go_to(&word.with_text(rest));
        } else if matches!(kind.as_str(), "file" | "open") {
            request.files.push(word.with_text(rest));
        }
    }
    (!request.addresses.is_empty()).then_some(request)
}

fn to_option(arguments: &[Value], option: &str) -> Option<Request> {
    let at = arguments.iter().position(|word| word.text == option)?;
    let mut request = Request::default();
    request.go_to(arguments.get(at + 1)?);
    Some(request)
}

/// A copy whose target is `host:path` or a bucket. The operands before the target are the files.
fn remote_copy(arguments: &[Value]) -> Option<Request> {
    let operands = Options::parse(arguments, SSH_VALUED).operands;
    let is_remote =
        |word: &Value| word.text.split_once(':').is_some_and(|(host, _)| host.len() > 1 && !host.contains('/'));
    let target = operands.iter().rposition(is_remote)?;
    let mut request = Request::default();
    request.go_to_remote(&operands[target]);
    request.files.extend(operands[..target].iter().filter(|word| !is_remote(word)).cloned());
    Some(request)
}

/// An upload to a cloud's store, where some options give the `place` and others the `files`.
fn upload(arguments: &[Value], place: &str, files: &str) -> Option<Request> {
    let options = Options::parse(arguments, &format!("{place} {files}"));
    let mut request = Request::default();
    request.go_to(options.values(place).next()?);
    request.files.extend(options.values(files).cloned());
    Some(request)
}

/// A copy to a share of Windows on another machine, which is spelled `//host/share` by now.
fn copy_to_share(arguments: &[Value]) -> Option<Request> {
    let target = arguments.iter().rposition(|word| word.text.starts_with("//")).filter(|&target| target > 0)?;
    let mut request = Request::default();
    request.go_to(&arguments[target].with_text(&format!("smb:{}", arguments[target].text)));
    request.files.extend(arguments[..target].iter().filter(|word| !word.text.starts_with('-')).cloned());
    Some(request)
}

fn mail(arguments: &[Value]) -> Request {
    let options = Options::parse(arguments, "-s -a -A --attach -f -r");
    let mut request = Request::default();
    options.operands.iter().for_each(|recipient| request.go_to(recipient));
    options.values("-s").for_each(|subject| request.send(subject));
    request.files.extend(options.values("-a -A --attach").cloned());
    request
}

/// The command-line client of GitHub or GitLab, where it writes something that others read.
fn forge(arguments: &[Value], host: &str) -> Option<Request> {
    let (texts, files) = (
        "-b --body -t --title -n --notes -m --message -d --description -c --comment",
        "--body-file --notes-file --input",
    );
    let options = Options::parse(
        &without_forge_flags(arguments),
        &format!("{texts} {files} -F --field -f --raw-field -R --repo -H --header -X --method"),
    );
    let (noun, rest) = options.operands.split_first()?;
    let mut request = Request { addresses: vec![host.to_owned()], publishes: true, ..Request::default() };
    match noun.text.as_str() {
        // A repository's store of secrets is where a key belongs.
        "api" if rest.first().is_some_and(|route| route.text.contains("/actions/secrets/")) => {}
        "gist" | "snippet" | "release" if rest.first().is_some_and(|verb| FORGE_FETCHES.contains(&&*verb.text)) => {}
        "api" | "workflow" => options.values("-F --field -f --raw-field").for_each(|field| request.send_field(field)),
        "issue" | "pr" | "mr" | "discussion" => request.files.extend(options.values("-F").cloned()),
        "gist" | "snippet" => request.files.extend(rest.iter().skip(1).chain(options.values("-F")).cloned()),
        "release" => {
            // After the verb come a tag and the files, each of which may have a label, as in `app.zip#For Windows`.
            rest.get(1).into_iter().for_each(|tag| request.send(tag));
            let without_label = |file: &Value| file.with_text(file.text.split('#').next().unwrap_or_default());
            request.files.extend(rest.iter().skip(2).chain(options.values("-F")).map(without_label));
        }
        "variable" => {}
        "repo" if rest.first().is_some_and(|verb| ["create", "edit"].contains(&&*verb.text)) => {}
        _ => return None,
    }
    options.values(texts).for_each(|text| request.send(text));
    request.files.extend(options.values(files).cloned());
    Some(request)
}

/// `arguments`, without the letters that take a text after some verbs and are only flags here, as `-d` for a draft.
fn without_forge_flags(arguments: &[Value]) -> Vec<Value> {
    let is_release = arguments.first().is_some_and(|noun| noun.text == "release");
    let is_option = |word: &Value| word.is_known() && word.text.starts_with('-') && !word.text.contains(' ');
    let mut kept = Vec::new();
    for (at, word) in arguments.iter().enumerate() {
        let is_ambiguous = ["-c", "-d", "-m"].contains(&word.text.as_str());
        if !is_ambiguous || !(is_release || arguments.get(at + 1).is_some_and(is_option)) {
            kept.push(word.clone());
        }
    }
    kept
}

/// A package manager that is given a registry, and a token to sign in there with.
fn other_registry(arguments: &[Value]) -> Option<Request> {
    let options = Options::parse(arguments, "--registry");
    let mut request = Request::default();
    request.go_to(options.values("--registry").next()?);
    arguments.iter().filter(|word| word.text.contains("_auth")).for_each(|token| request.login.append_line(token));
    Some(request)
}

fn git(arguments: &[Value]) -> Option<Request> {
    let mut request = Request::default();
    git::remotes(arguments).iter().for_each(|remote| request.go_to_remote(remote));
    (!request.addresses.is_empty()).then_some(request)
}

fn to_urls(arguments: &[Value]) -> Option<Request> {
    let mut request = Request::default();
    arguments.iter().filter(|word| address::is_url(&word.text)).for_each(|url| request.go_to(url));
    (!request.addresses.is_empty()).then_some(request)
}
