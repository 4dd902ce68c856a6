// Models name tables and fields in the person's language, without its accents. These are patterns for `endingIn`.

export const IN_OTHER_LANGUAGES = {
  email: `e?_mail_adres(?:se?)? adresse_(?:e_)?mail correo(?:_electronico)? correio(?:_eletronico)? courriel
    posta_elettronica e_post(?:a|adresse?)? sahkoposti`,
  phone: `tele?f(?:oo?n|one|ono|onu)(?:_(?:nummer|nr|no|numarasi))? (?:handy|mobil|ruf)_(?:nummer|nr) handy mobil mobiel
    portable celular cellulare movil telemovel puhelin telepon (?:no|nomor)_(?:hp|wa)`,
  address: `adres(?:se?)? anschrift strasse plz postleitzahl code_postal direccion domicilio codigo_postal endereco morada
    indirizzo straat ulica osoite alamat`,
  secret: "passwort kennwort mot_de_passe contrasena senha wachtwoord haslo losenord sifre",
  sensitive: `geburts(?:datum|tag) geboortedatum naissance nacimiento nascimento nascita urodzenia tanggal_lahir
    dni cpf pesel codice_fiscale`,
  name: `vorname nachname prenom nom_complet apellido nombre_completo sobrenome nome_completo cognome voornaam achternaam
    imie nazwisko fornamn efternamn fornavn etternavn soyad[i]? nama_lengkap`,
  /** Of a person or of a thing. */
  bareName: "nom nome nombre naam namn navn nimi nama isim",
  message: `nachricht anliegen kommentar commentaire mensaje comentario mensagem messaggio commento bericht opmerking
    wiadomosc meddelande melding besked viesti mesaj pesan`,
  /** Whose detail it is, where that comes last, as in `telefonoCliente`. */
  whose: `cliente? contacto? contato contatto paciente paziente patient parent padre madre genitore responsable responsavel
    usuario utente utilisateur alumno aluno eleve enfant bambino invite invitado`,
  people: `kunden patienten anfragen bestellungen buchungen anmeldungen commande inscription paciente pedido reserva
    alumno aluno clienti pazienti ordini prenotazioni klanten bestellingen reserveringen klienci pacjenci zamowienia`,
  business: "einstellungen produkte parametre produit ajuste configuracion producto produto impostazioni instellingen",
};
